"""A score w·x + b, fitted under one loss or another."""
