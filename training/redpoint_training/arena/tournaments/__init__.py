"""Tournaments: every agent against every other, in a way that survives a kill or a broken bot.

`round_robin` has the two public functions. Either takes these steps:

1. `Trials` loads each agent, and tries it out on a few deals.
2. The `Field` names those that passed, and says who meets whom. Its `Plan` is the stored form.
3. The `Runner` plays the pairings into a `journal`, adds them up, and returns a `Tournament`.
"""
