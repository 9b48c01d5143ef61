"""The versioned store of models and timetables, and the database of counts and overrides."""
