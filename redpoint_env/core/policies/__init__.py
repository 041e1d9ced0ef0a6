"""Compiled agents: their signature, `random` and `greedy`, line-ups, and playing a deal out."""
