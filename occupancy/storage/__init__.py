"""The store of models and timetables, and the database of readings, overrides and answers."""
