"""From a table as it comes to the numbers that a learner needs."""
