"""Decides which people counters may be trusted to lower a room's air."""
