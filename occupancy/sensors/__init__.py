"""Readings from people counters, CO2 sensors and motion sensors."""
