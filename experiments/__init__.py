"""The studies' scripts and screens, and the session runner."""
