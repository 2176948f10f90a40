"""The benchmark: its trials, the policies that enter it, and its results."""
