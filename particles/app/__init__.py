"""The window or headless surface, the frame loop and shutdown."""
