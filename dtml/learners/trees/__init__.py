"""Trees, and what is built from them."""
