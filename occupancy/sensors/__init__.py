"""Readings from people counters, CO2 sensors, motion sensors and Wi-Fi access points."""
