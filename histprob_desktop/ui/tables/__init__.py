"""The Tables tab, and the dialogs that start from a table or an axis."""
