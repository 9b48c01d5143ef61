"""Writes run times into controllers' BACnet Schedule objects, as entries that lapse."""
