"""One declaration per distribution family; fitting to percentiles."""
