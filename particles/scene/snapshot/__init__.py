"""Snapshots: a scene, the files that it names and a solver's whole state, in one file. docs/export.md has the layout."""
