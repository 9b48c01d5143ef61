"""A read-only BACnet/IP device."""
