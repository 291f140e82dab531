"""Estimates, statistics, figures and the report."""
