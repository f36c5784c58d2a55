"""Which inputs cause a result's uncertainty."""
