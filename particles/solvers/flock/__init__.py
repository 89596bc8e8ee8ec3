"""Birds: boids, with obstacles and predators."""
