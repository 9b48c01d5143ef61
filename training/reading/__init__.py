"""Registrar exports, room lists and counts in; the standard tables out."""
