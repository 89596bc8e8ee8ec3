"""What the overlay does to a scene, apart from how it looks. Nothing here needs a window."""
