"""A tournament's journal: an SQLite file of every block of deals that has been played.

Blocks go there first, and are added up only at the end. So a tournament that is killed can carry
on, and the games of an agent that fails late can be left out of the ranking.
"""
