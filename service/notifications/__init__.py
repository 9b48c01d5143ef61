"""Tells people when they must act, when that is over, and each week how it went."""
