"""Distributions that we know, so that the true risk of a model can be computed."""
