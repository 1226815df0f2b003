"""Losses, conditional risk and Bayes actions: deciding when the probabilities are known."""
