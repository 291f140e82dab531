"""Headsets, the monitor, the mirror window, and pictures made off screen."""
