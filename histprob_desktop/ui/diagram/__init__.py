"""The Diagram tab."""
