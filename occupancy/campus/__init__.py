"""Rooms, calendar and timetable, and the answer they give for a room at a moment."""
