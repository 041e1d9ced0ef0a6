"""The PettingZoo, Gymnasium, vector and batch environments. Each is a thin adapter on the core."""
