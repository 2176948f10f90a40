"""Hearing sentences and saying them."""
