"""A room in which NICO stands and senses loads, light, people and touch."""
