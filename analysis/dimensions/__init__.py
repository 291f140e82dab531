"""The analysis of Geana & Niv (2014)."""
