"""Learns the enrolment rungs, backtests them and gates them."""
