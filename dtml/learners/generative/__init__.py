"""Model p(x | y), and turn it round by Bayes' theorem."""
