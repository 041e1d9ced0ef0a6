"""The ways to learn, a file for each. `labelling` and `kernels` make their data."""
