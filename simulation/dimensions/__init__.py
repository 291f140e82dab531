"""Model participants in the dimensions task, one at a time and by the thousand."""
