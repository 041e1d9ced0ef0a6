"""Watching over Python bots as they play: seeding their generators, and timing their moves."""
