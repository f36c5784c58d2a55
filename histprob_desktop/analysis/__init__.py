"""Sensitivity, comparison, and how robust a verdict is."""
