"""The dimensions task: its displays, its schedule, and games played by a model."""
