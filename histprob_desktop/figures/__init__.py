"""Each chart as plain data, worked out once for screen and file."""
