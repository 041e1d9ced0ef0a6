"""How the arena's games are set up, played and added up.

A request takes these steps:

1. `Admission` loads the user's agents, screens them for cheating, and makes them into sides.
2. A `Match` seats some sides at one table, on some deals.
3. A `Schedule` cuts the deals of its matches into blocks, and has workers play them.
4. A `Pairing` adds up the blocks of its match, and results are made from its sums.
"""
