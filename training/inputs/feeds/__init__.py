"""Bookings from 25Live and from iCalendar, by address or as a file."""
