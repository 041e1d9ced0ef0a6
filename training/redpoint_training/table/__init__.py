"""Where a person meets the game: the terminal, the browser, the notebook and the replay page.

`sittings` plays the deals and keeps them, with no interface of its own. `terminal` and `web` are
the two interfaces, and `front/` has the JavaScript that `web` serves. The modules here hold what
both interfaces say.
"""
