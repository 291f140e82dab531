"""The analysis of the Occam paper's data deposit, which records no model and marks no probe."""
