"""How the arena's games are set up, played and added up."""
