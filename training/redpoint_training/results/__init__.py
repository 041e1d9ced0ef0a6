"""Estimates, and the text and JSON that every result is made of."""
