"""Play at a table without a page or a terminal."""


def play_a_deal(manager):
    """Play one deal as `greedy` would, and return the manager."""
    manager.sitting.deal()
    while manager.sitting.is_open:
        if manager.sitting.awaits_bot:
            manager.play_bot()
        else:
            manager.move(manager.sitting.view.menu[0])
    return manager
