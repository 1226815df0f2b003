"""The examples near x stand in for P(y | x)."""
