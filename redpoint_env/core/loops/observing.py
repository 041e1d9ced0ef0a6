"""Observations of many deals, each from the seat that `seats` gives for its row.

A `show_` function writes the start of each row of `out`. An `add_` function writes a further part,
from the column `at`.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import scratch, write_plane
from redpoint_env.compiler.records import Records
from redpoint_env.core.encodings.features import WIDTH, write_features_given
from redpoint_env.core.encodings.menu import list_menu, write_menu
from redpoint_env.core.encodings.planes import write_basic, write_history, write_state
from redpoint_env.core.hidden.beliefs import BELIEFS, infer, infer_incrementally
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import OVER, Deal, Deals
from redpoint_env.core.rules.turn import legal_for


@compiled
def list_movers(deals: Deals, seats: np.ndarray) -> None:
    """Write the seat that is to move in each deal."""
    for row in range(len(deals)):
        seats[row] = deals[row].player


@compiled(inline=True)
def show_row(
    deal: Deal, seat: int, row: int, out: np.ndarray, masks: np.ndarray, legal: np.ndarray
) -> None:
    """Write one row of each of the arrays that `show_cards` fills."""
    legal[row] = legal_for(deal, seat)
    write_plane(legal[row], masks, row * DECK_SIZE)
    write_basic(deal, seat, out[row])


@compiled
def show_cards(
    deals: Deals, seats: np.ndarray, out: np.ndarray, masks: np.ndarray, legal: np.ndarray
) -> None:
    """Write the planes, the mask, and the legal actions as a set."""
    for row in range(len(deals)):
        show_row(deals[row], seats[row], row, out, masks, legal)


@compiled
def show_menus(
    deals: Deals,
    seats: np.ndarray,
    out: np.ndarray,
    masks: np.ndarray,
    legal: np.ndarray,
    menus: np.ndarray,
) -> None:
    """Write the menu, the mask, the legal actions as a set, and each slot's card."""
    for row in range(len(deals)):
        slots_used = write_menu(deals[row], seats[row], out[row], masks[row], menus[row])
        legal[row] = (1 << slots_used) - 1  # A bit for each of them.


@compiled
def list_menus(deals: Deals, menus: np.ndarray) -> None:
    """Write the card in each slot of each mover's menu."""
    for row in range(len(deals)):
        list_menu(deals[row], deals[row].player, menus[row])


@compiled
def add_history(deals: Deals, seats: np.ndarray, out: np.ndarray, at: int) -> None:
    for row in range(len(deals)):
        write_history(deals[row], seats[row], out[row][at:])


@compiled
def add_features(
    deals: Deals, seats: np.ndarray, out: np.ndarray, at: int, summaries: Records
) -> None:
    """Write the features of each legal card, and then zeros to the end of the row.

    `summaries` is optional. It keeps a `PlaySummary` for each deal from one call to the next.
    """
    beliefs = scratch(1, BELIEFS)[0]
    for row in range(len(deals)):
        deal = deals[row]
        features = out[row][at:]
        cards_written = 0
        if seats[row] == deal.player and deal.phase != OVER:
            if len(summaries) > 0:
                infer_incrementally(deal, deal.player, summaries[row], beliefs)
            else:
                infer(deal, deal.player, beliefs)
            cards_written = write_features_given(deal, beliefs, features)
        unused = features[cards_written * WIDTH :]
        for index in range(len(unused)):
            unused[index] = 0


@compiled
def show_states(deals: Deals, out: np.ndarray) -> None:
    """Write each whole deal, from its mover's seat."""
    for row in range(len(deals)):
        write_state(deals[row], deals[row].player, out[row])
