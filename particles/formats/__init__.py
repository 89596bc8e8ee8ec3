"""Users' files: scenes and their migrations, meshes, pictures, fields, tables and snapshots. No GPU."""
