"""The sections of the Occam report: each figure with its caption and its numbers."""
