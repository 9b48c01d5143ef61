"""Reads each kind of input: sections, bookings, feeds, room lists and sensor readings."""
