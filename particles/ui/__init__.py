"""The overlay. Its panels edit the scene and read telemetry; they never touch a buffer."""
