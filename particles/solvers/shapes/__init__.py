"""Places within a group's shape, in its own frame: at random, or on a lattice."""
