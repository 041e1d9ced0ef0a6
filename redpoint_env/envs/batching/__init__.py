"""The parts of a `BatchEnv`: its rows of deals, their opponents, its buffers and its threads."""
