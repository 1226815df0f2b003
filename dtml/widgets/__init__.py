"""Live pictures: controls, the explorer, and the standard view of a learner."""
