"""The `gas` solver: smoke and fire on a grid."""
