"""Training runs: their settings, their folders, and the two ways of learning."""
