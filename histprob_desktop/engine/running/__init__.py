"""From a plan to draws and summaries."""
