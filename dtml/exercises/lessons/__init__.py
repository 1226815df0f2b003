"""The exercises, one module to a lesson, each with a dict EXERCISES. Spoilers ahead."""
