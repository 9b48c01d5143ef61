"""Brings what files say into the timetable, source by source."""
