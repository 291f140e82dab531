"""The studies' scripts and screens, and the session runner."""

from lazy_loader import attach_stub

# The names in __init__.pyi load on first use, so that no command pays for another's libraries.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
