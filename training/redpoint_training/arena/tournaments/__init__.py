"""Tournaments: their field, the plan and journal that let them resume, and the standings."""
