"""Memory that OpenCL and OpenGL both see."""
