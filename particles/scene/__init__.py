"""The description of a scene: typed models, parameters and animation. No files, and no GPU."""
