"""What is booked in each room, and the source that says so."""
