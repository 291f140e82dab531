"""The `occamlab` command: parse, call, print."""
