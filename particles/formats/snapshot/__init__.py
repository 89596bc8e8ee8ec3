"""Snapshots: a scene, its files and a solver's whole state, in one file. docs/export.md has the layout."""
