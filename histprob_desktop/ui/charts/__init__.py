"""Charts on screen, and the dialogs that save and keep them."""
