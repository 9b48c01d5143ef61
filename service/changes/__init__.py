"""What people and sensors write: overrides and readings."""
