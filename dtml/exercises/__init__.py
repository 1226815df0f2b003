"""Exercises that check themselves. `lessons/` has the answers, so a student may want to stay out of it."""
