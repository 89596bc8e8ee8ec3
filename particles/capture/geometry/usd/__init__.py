"""Writing USD. Only this package imports `pxr`, and only when it is needed."""
