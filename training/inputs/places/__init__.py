"""Finds the rooms that a booking's place names, in whatever words it was typed."""
