"""A room's answer at a moment, from its bookings, its sensors and the model."""
