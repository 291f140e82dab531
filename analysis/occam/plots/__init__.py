"""The panels of the Occam figures. Each takes `Estimates` and an optional `ax`, and returns it."""
