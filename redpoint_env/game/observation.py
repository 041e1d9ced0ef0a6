"""Being removed: import from encodings.py and layout.py."""

from redpoint_env.game.encodings import CARDS as CARDS
from redpoint_env.game.encodings import ENCODERS
from redpoint_env.game.encodings import MENU as MENU

ENCODINGS = {name: encoder.version for name, encoder in ENCODERS.items()}
