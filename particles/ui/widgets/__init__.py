"""Small controls. Each draws itself, and returns its new value, or None if the user changed nothing."""
