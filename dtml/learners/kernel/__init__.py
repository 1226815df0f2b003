"""Linear learners in a kernel's feature space."""
