"""An MQTT 5 client, which publishes answers and may take readings."""
