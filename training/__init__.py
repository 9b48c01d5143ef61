"""Files in, fitted model out."""
