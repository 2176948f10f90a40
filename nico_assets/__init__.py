"""The NICO robot as data: its URDF, shapes, joint names, limits and eyes."""
