"""Readings, overrides and the record of what was served, in SQLite or PostgreSQL."""

from occupancy.storage.database.database import Database

__all__ = ["Database"]
