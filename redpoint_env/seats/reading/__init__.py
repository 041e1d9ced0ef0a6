"""Reading opponents: worlds in proportion to how likely their agents were to make the moves seen.

`kinds` asks an agent, `holdings` weighs what one opponent may hold, `belief` joins those into
worlds, and `search` tries cards in them.
"""
