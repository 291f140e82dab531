"""The devices' side of each serial protocol, byte for byte. It shares no code with the drivers."""
