"""Observations of many deals, each from one seat."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import scratch, write_plane
from redpoint_env.core.encodings.features import WIDTH, write_believed
from redpoint_env.core.encodings.menu import list_menu, write_menu
from redpoint_env.core.encodings.planes import write_basic, write_history, write_state
from redpoint_env.core.hidden.beliefs import BELIEFS, infer, infer_on
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import OVER, Deal
from redpoint_env.core.rules.turn import legal_for


@compiled
def list_movers(deals: np.ndarray, seats: np.ndarray) -> None:
    for row in range(len(deals)):
        seats[row] = deals[row].player


@compiled(inline=True)
def show_row(
    deal: Deal, seat: int, row: int, out: np.ndarray, masks: np.ndarray, legal: np.ndarray
) -> None:
    legal[row] = legal_for(deal, seat)
    write_plane(legal[row], masks, row * DECK_SIZE)
    write_basic(deal, seat, out[row], 0)


@compiled
def show_cards(
    deals: np.ndarray, seats: np.ndarray, out: np.ndarray, masks: np.ndarray, legal: np.ndarray
) -> None:
    """Write the planes, the mask, and the legal actions as a set."""
    for row in range(len(deals)):
        show_row(deals[row], seats[row], row, out, masks, legal)


@compiled
def show_menus(
    deals: np.ndarray,
    seats: np.ndarray,
    out: np.ndarray,
    masks: np.ndarray,
    legal: np.ndarray,
    menus: np.ndarray,
) -> None:
    """Write the menu, the mask, the legal actions as a set, and each slot's card."""
    for row in range(len(deals)):
        legal[row] = (1 << write_menu(deals[row], seats[row], out[row], masks[row], menus[row])) - 1


@compiled
def list_menus(deals: np.ndarray, menus: np.ndarray) -> None:
    for row in range(len(deals)):
        list_menu(deals[row], deals[row].player, menus[row])


@compiled
def add_history(deals: np.ndarray, seats: np.ndarray, out: np.ndarray, at: int) -> None:
    for row in range(len(deals)):
        write_history(deals[row], seats[row], out[row][at:])


@compiled
def add_features(
    deals: np.ndarray, seats: np.ndarray, out: np.ndarray, at: int, notes: np.ndarray
) -> None:
    """Write the rows of the legal cards, and then zeros. `notes` has a row for each, or none."""
    beliefs = scratch(1, BELIEFS)[0]
    for row in range(len(deals)):
        deal, rows = deals[row], 0
        if seats[row] == deal.player and deal.phase != OVER:
            if len(notes):
                infer_on(deal, deal.player, notes[row], beliefs)
            else:
                infer(deal, deal.player, beliefs)
            rows = write_believed(deal, beliefs, out[row][at:])
        blank = out[row][at + rows * WIDTH :]
        for index in range(len(blank)):
            blank[index] = 0


@compiled
def show_states(deals: np.ndarray, out: np.ndarray) -> None:
    """Write each whole deal, from its mover's seat."""
    for row in range(len(deals)):
        write_state(deals[row], deals[row].player, out[row])
