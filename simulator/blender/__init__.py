"""Everything that imports bpy. It runs only in the process that a `Studio` starts."""
