"""The form and the dialogs in which a belief is stated."""
