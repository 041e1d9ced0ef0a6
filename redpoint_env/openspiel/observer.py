"""What a seat observes of a node, as the tensors and the strings that OpenSpiel asks for."""

from typing import Protocol

import numpy as np

from redpoint_env.game.cards import DECK, symbols
from redpoint_env.game.layout import layout_for
from redpoint_env.game.rules import Rules
from redpoint_env.openspiel.nodes import Node
from redpoint_env.position import format_position


class _State(Protocol):
    node: Node


class Observer:
    """OpenSpiel's observer, for observations or, with `perfect_recall`, for information states.

    The tensor is the "cards" encoding, scaled to 1. Until the cards are dealt it is zero. OpenSpiel
    reads `tensor` and `dict`, whose arrays are named parts of it, after calling `set_from`.
    """

    def __init__(self, rules: Rules, perfect_recall: bool) -> None:
        self._layout = layout_for(rules.players, history=perfect_recall)
        self._perfect_recall = perfect_recall
        self.tensor = np.zeros(self._layout.size, np.float32)
        self.dict = {name: self.tensor[part] for name, part in self._layout.slices.items()}

    def set_from(self, state: _State, player: int) -> None:
        game = state.node.game
        if game is None:
            self.tensor.fill(0)
            return
        observation, _ = self._layout.observe_one(game.raw, player)
        np.divide(observation, self._layout.ranges.scale, out=self.tensor)

    def string_from(self, state: _State, player: int) -> str:
        node = state.node
        if node.game is None:
            return _describe_dealing(node, player)
        view = node.game.view(player)
        text = format_position(view) if self._perfect_recall else str(view)
        return text + describe_chosen(node)


def _describe_dealing(node: Node, seat: int) -> str:
    """What a seat knows while the cards are being dealt."""
    if node.leader is None:
        parts = ["dealing, step 0", f"seat {seat}"]
    else:
        parts = [f"dealing, step {1 + len(node.dealt)}", f"seat {seat}", f"leader {node.leader}"]
    parts.append(f"hand {symbols(sorted(node.hand_so_far(seat)))}")
    parts.append(f"start {symbols(sorted(node.table_so_far))}")
    return " / ".join(parts)


def describe_chosen(node: Node) -> str:
    """The end of a position's text if an action waits for its flip, and otherwise nothing."""
    if node.chosen is None:
        return ""
    return f" / {DECK[node.chosen]} chosen, and a flip is due"
