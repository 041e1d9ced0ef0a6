"""Who plays: the kinds of agent, line-ups of them, and the driver that asks them for moves."""
