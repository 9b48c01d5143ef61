"""The audit as a page for a safety officer."""
