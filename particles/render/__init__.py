"""From particles to a picture: camera, sprites, splat and post-processing."""
