"""The device-to-workspace mapping, and the rig check."""
