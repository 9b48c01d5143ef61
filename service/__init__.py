"""The model on the wire: HTTP, dashboard, BACnet and MQTT."""
