"""The Occam study: drawing curves through noisy dots, or clicking a choice."""
