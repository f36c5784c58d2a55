"""Model to plan to draws to summaries."""
