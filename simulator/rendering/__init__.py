"""Scenes without Blender, and the process in which Blender draws them."""
