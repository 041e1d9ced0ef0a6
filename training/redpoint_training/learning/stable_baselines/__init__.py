"""What a user's own Stable-Baselines3 script needs: environments, self-play and a callback."""
