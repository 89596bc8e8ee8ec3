"""A GPU particle studio: OpenCL simulates, OpenGL draws the same memory."""

__version__ = "0.1.0"
