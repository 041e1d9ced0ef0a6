"""The game as Python sees it: cards, rules, a deal, and what a seat knows of one."""
