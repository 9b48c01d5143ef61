"""Reads sensors where they already are: on BACnet controllers, and in Prometheus."""
