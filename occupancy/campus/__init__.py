"""What a campus is: its rooms, its settings, its calendar and its words for them."""
