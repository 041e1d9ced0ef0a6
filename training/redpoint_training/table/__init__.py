"""Where a person meets the game: the terminal and the replay page."""
