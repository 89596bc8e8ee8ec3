"""A liquid: position-based fluids in small steps."""
