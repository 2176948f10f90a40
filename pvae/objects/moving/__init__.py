"""Movements, relative to the objects that they are about."""
