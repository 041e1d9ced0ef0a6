"""Who plays: agents, the `Player` that adapts each kind, line-ups, and the driver."""
