"""Antonym adjectives grounded in sensor readings."""
