"""Reads one cell as a date, a time, days, a number or a place."""
