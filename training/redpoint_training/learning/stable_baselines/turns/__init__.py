"""Turn-based games as a Stable-Baselines3 `VecEnv` whose rows show whoever is to move."""
