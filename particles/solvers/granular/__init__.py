"""Sand: spheres that collide, with friction."""
