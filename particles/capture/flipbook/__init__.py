"""Flipbooks for game engines: a sheet of frames, its maps and its description."""
