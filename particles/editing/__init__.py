"""A scene being worked on: undo, saving, recovery drafts, watching files, and consent to its code."""
