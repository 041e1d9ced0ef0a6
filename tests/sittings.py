"""Play at a table without a page or a terminal."""


def play_a_deal(room):
    """Play one deal as `greedy` would, and return the room."""
    room.sitting.deal()
    while room.sitting.is_open:
        if room.sitting.awaits_bot:
            room.play_bot()
        else:
            room.move(room.sitting.view.menu[0])
    return room
