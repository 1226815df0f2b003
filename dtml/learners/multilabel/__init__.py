"""A vector of labels for each x."""
