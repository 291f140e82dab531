"""The study folder, its roster and session files, and import and export."""

from lazy_loader import attach_stub

# The names in __init__.pyi load on first use, so that no command pays for another's libraries.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
