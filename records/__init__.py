"""The study folder, its roster and session files, and import and export."""
