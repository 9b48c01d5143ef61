"""The audit as a page for a safety officer, and as text for a terminal."""
