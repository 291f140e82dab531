"""Serial devices: drivers that only parse, and the pump that joins one to a port."""
