"""BACnet and MQTT: thin views of the answer of each room, in a process of their own."""
