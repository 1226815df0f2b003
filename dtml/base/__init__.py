"""The estimator contract and the input checks that every other part shares."""
