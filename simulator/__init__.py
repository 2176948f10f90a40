"""Kinematics, physics and rendering of the tabletop, and corpus generation."""
