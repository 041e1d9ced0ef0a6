"""The parts of a training run: its loop of rounds, its folder, and the state it resumes from."""
