"""Learning: `train` and its methods, Stable-Baselines3's helpers, curves, data and responses."""
