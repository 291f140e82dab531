"""Stand-ins that sit under the real drivers."""
