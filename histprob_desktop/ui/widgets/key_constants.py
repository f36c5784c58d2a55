"""Names the groups of keys that several widgets treat alike."""

from PySide6.QtCore import Qt

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
"""The main one, and that of the numeric keypad."""
