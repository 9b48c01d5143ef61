"""Learns from measured counts: attendance, informal use and the shadow record."""
