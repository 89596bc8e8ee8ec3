"""The parts of the overlay that stay on screen."""
