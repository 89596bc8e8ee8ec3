"""The simulations, behind one interface. OpenCL only: they run without a display."""
