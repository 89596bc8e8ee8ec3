"""What to simulate: typed models, TOML in and out, and the readers of users' files. No GPU."""
