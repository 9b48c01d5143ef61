"""Answers that are sent out unasked: over BACnet, over MQTT, and into controllers' schedules."""
