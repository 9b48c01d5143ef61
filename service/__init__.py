"""The service, which gives answers over HTTP, BACnet and MQTT, and on the console's pages."""
