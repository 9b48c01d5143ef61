"""Keeps a process in step with the store and the database."""
