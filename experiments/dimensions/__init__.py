"""The dimensions task's script and screens."""
