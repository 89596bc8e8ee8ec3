"""What the solvers share whose particles act on each other: liquids, grains, flocks and bodies."""
