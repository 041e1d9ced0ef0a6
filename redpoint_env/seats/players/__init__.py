"""`Player`: an agent of any kind, as the rest of the project knows it.

`as_player` wraps an agent in the class for its kind: `CompiledPlayer`, `BotPlayer` or
`BatchPlayer`. Other code asks a player what it can do, and never which class it is.
"""

from redpoint_env.seats.players.adapting import as_player as as_player
from redpoint_env.seats.players.base import Player as Player
