"""The robot at its table: physics, the expert, and the loop that runs policies."""
