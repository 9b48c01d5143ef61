"""Scores a model, and decides whether it may be served."""
