"""Answers as every interface gives them."""
