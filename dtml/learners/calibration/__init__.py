"""Probabilities from another learner's scores."""
