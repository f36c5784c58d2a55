"""The dialogs that write a model to learn from data."""
