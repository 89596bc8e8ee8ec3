"""Scenes as TOML text: parsing it, finding a key's line, and writing it back with its comments."""
