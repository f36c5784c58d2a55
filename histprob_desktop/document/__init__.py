"""The immutable model, its edits and its JSON."""
