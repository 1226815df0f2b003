"""Estimating a risk from data, where the distribution is unknown."""
