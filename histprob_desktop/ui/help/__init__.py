"""The manual's window and the About box."""
