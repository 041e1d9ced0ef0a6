"""The rule sheet, and nothing else: cards, the state, chance, dealing, a turn and settlement."""
