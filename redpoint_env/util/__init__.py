"""Checks, files, formats, text and threads. Nothing here knows of the game."""
