"""What a trial's meters show."""
