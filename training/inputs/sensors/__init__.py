"""Reads files of sensor readings."""
