"""Playing a person's deals, and keeping them in a file. Nothing here prints or asks.

A sitting is a series of deals with the same opponents, rules and running totals.
"""
