"""Verdicts and how firm they are, witnesses, and what observations do to a model."""
