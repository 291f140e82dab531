"""Displays, serial devices, the clock, scenes and the frame loop."""
