"""The environments. Each is a thin adapter on the core."""
