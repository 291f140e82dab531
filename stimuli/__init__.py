"""Curve models, their evidence and probes, and the dimensions task's displays."""
