"""Model participants, cohorts, recovery and power."""
