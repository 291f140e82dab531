"""Model participants for the Occam study."""
