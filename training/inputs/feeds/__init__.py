"""Fetches bookings from 25Live, Microsoft 365 and iCalendar, and keeps them up to date."""
