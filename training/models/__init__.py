"""Learns the forecasts, and scores them."""
