"""How many will enrol, from what is known of a class before registration settles."""
