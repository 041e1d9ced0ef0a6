"""Where a person meets the game: the terminal, the browser and the replay page."""
