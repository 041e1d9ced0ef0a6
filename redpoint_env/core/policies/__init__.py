"""Compiled agents: their signature, `random` and `greedy`, and playing a deal on by one."""
