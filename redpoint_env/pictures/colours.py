"""The colours that more than one part of a picture uses."""

# Of the cards.
RED = "#c8102e"
BLACK = "#1a1c22"
BLUE = "#24478f"
GOLD = "#f6c945"
PAPER = "#fffdf8"

# Of the panels on the table, and the text on them.
DARK_GREEN = "#0d4530"
PALE_GREEN = "#c4e3d2"
WHITE = "#ffffff"
