"""Readers of the files that scenes name. Each gives read-only arrays, or a SceneError that names file and cause."""
