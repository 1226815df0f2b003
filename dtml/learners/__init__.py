"""Everything that predicts, a folder to a family. `supervised.py` has what they share."""
