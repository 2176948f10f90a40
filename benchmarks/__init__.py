"""Measurements for the docs. `python -m benchmarks` prints the table of speeds."""
