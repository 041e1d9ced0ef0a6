"""The compiled core: the only copy of the rules. Nothing here is public or checks its input.

Start with `rules/cards.py` and `rules/state.py`, whose words all the rest uses. Compiled code here
allocates nothing, so a function writes into a record or an array that its caller gives it.
"""
