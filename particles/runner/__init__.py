"""A running scene. The window, `render`, `export`, `bench` and `Simulation` all drive one `Runner`."""
