"""Reads all inputs: exports, room lists, bookings, calendars, feeds and sensor files."""
