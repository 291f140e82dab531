"""The analysis of the Occam study (Genewein & Braun 2014)."""
