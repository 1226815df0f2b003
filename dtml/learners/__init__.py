"""Learning algorithms, one family to a file. `supervised.py` has what they share."""
