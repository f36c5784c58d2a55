"""Text to trees with source spans; numbers and dates as people write them."""
