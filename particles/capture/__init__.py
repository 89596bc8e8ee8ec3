"""Taking work out: stills, video and point data."""
