"""The nodes that a model compiles to, and what each computes."""
