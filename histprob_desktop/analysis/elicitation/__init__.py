"""Helps a historian to state a belief: its form, its shape, what it implies, and what if it is too narrow."""
