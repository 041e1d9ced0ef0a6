"""The card-shared network's forward pass, so that policies play in the compiled loop.

`redpoint_training/networks.py` describes the network, and is the same pass in torch.

The weights are one flat float32 array: a header; the first layer's bias and matrix; for each
block its bias, its matrix for the context and its matrix for the card; and the head. Matrices have
a row for each input, so that the many inputs that are zero can be skipped.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.kernels.history import WIDTH as HISTORY_INPUTS
from redpoint_agents.kernels.history import write_history_rows
from redpoint_agents.kernels.ranks import WIDTH as RANK_INPUTS
from redpoint_agents.kernels.ranks import write_ranks
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import LANES, add_rows, array_at, scratch
from redpoint_env.core.encodings.features import WIDTH as FEATURE_INPUTS
from redpoint_env.core.encodings.features import write_features
from redpoint_env.core.policies.signature import WORKSPACE, Workspace
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import Card, is_single
from redpoint_env.core.rules.generator import fraction
from redpoint_env.core.rules.state import MAX_LEGAL, Deal
from redpoint_env.core.rules.turn import legal_cards

Floats = NDArray[np.float32]

MAX_WIDTH = 512
SIZE, WIDTH, BLOCKS, WORLDS, INPUTS = range(5)  # The header's fields, as int32.
TEMPERATURE = 5  # As float32.
HEADER = 16  # A whole cache line, which keeps the matrices aligned.
_ROWS_SIZE = MAX_LEGAL * max(FEATURE_INPUTS, HISTORY_INPUTS)
_HIDDEN_SIZE = MAX_LEGAL * MAX_WIDTH
_ZERO = np.float32(0)


@compiled(inline=True)
def _relu(value: np.float32) -> np.float32:
    return value if value > _ZERO else _ZERO


@compiled
def _layer(
    inputs: np.ndarray, size: int, matrix: Floats, bias: Floats, width: int, out: Floats
) -> None:
    """out = bias + relu(inputs) @ matrix. `out` may be `inputs`."""
    # List the inputs that are above zero, with where their rows of the matrix start.
    offsets = scratch(MAX_WIDTH, np.int64)
    factors = scratch(MAX_WIDTH, np.float32)
    active = 0
    for index in range(size):
        # Each is written, and then kept or overwritten. A branch would be mispredicted too often.
        offsets[active] = index * width
        factors[active] = inputs[index]
        active += int(inputs[index] > 0)
    for first in range(0, width, LANES):
        add_rows(bias[first:], matrix[first:], offsets, factors, active, out[first:])


@compiled(inline=True)
def _write_mean(hidden: Floats, rows: int, width: int, mean: Floats) -> None:
    """Write the mean of some rows of units, each after its relu."""
    share = np.float32(1 / rows)
    for unit in range(width):
        mean[unit] = _ZERO
    for row in range(rows):
        units = hidden[row * width :]
        for unit in range(width):
            mean[unit] += share * _relu(units[unit])


@compiled(inline=True)
def _head(units: Floats, weights: Floats, width: int) -> np.float32:
    """relu(units) @ weights. It overwrites the units."""
    for unit in range(width):
        units[unit] = weights[unit] * _relu(units[unit])
    # Two sums do not wait for each other. Their order is fixed, so every machine gets the same.
    even = _ZERO
    odd = _ZERO
    for unit in range(0, width, 2):
        even += units[unit]
        odd += units[unit + 1]
    return even + odd


@compiled
def score_rows(address: int, inputs: NDArray[np.int8], rows: int, scores: Floats) -> None:
    """Score the first `rows` rows of a flat array of inputs, by the weights at an address."""
    header = array_at(address, HEADER, np.int32)
    width = header[WIDTH]
    row_width = header[INPUTS]
    hidden = scratch(_HIDDEN_SIZE, np.float32)  # Each row's units, before their relu.
    context = scratch(MAX_WIDTH, np.float32)

    # `weights` always begins at the next part that is needed.
    weights = array_at(address, header[SIZE], np.float32)[HEADER:]
    for row in range(rows):
        units = hidden[row * width :]
        _layer(inputs[row * row_width :], row_width, weights[width:], weights, width, units)
    weights = weights[width + row_width * width :]

    for _ in range(header[BLOCKS]):
        _write_mean(hidden, rows, width, context)
        _layer(context, width, weights[width:], weights, width, context)
        weights = weights[width + width * width :]
        for row in range(rows):
            units = hidden[row * width :]
            _layer(units, width, weights, context, width, units)  # The context acts as the bias.
        weights = weights[width * width :]

    for row in range(rows):
        scores[row] = _head(hidden[row * width :], weights, width)


@compiled(inline=True)
def _write_inputs(deal: Deal, row_width: int, inputs: NDArray[np.int8]) -> int:
    """Write the kind of row that has this width, for each legal card, and return how many."""
    if row_width == RANK_INPUTS:
        return write_ranks(deal, inputs, RANK_INPUTS)
    if row_width == HISTORY_INPUTS:
        return write_history_rows(deal, inputs)
    return write_features(deal, inputs)


@compiled
def score_cards(deal: Deal, address: int, workspace: Workspace) -> None:
    """Write the score of each legal card, less their mean. It reads only what the mover knows."""
    inputs = scratch(_ROWS_SIZE, np.int8)
    scores = scratch(MAX_LEGAL, np.float32)
    rows = _write_inputs(deal, array_at(address, HEADER, np.int32)[INPUTS], inputs)
    score_rows(address, inputs, rows, scores)
    mean = 0.0
    for row in range(rows):
        mean += scores[row] / rows
    for row, card in enumerate(each(legal_cards(deal))):
        workspace.values[card] = scores[row] - mean


@compiled
def advantage_over(deal: Deal, address: int, card: Card) -> float:
    """How much the network rates its own choice above this one.

    By the performance-difference lemma, the sum of these along a rollout, added to its score,
    estimates the score of following the network instead.
    """
    legal = legal_cards(deal)
    if is_single(legal):
        return 0.0
    workspace = scratch(1, WORKSPACE)[0]
    score_cards(deal, address, workspace)
    return workspace.values[best_valued(legal, workspace)] - workspace.values[card]


@compiled
def follow_network(view: Deal, workspace: Workspace) -> Card:
    """The card that scores highest; or with a temperature, one drawn by the scores' softmax."""
    score_cards(view, workspace.settings, workspace)
    legal = legal_cards(view)
    best = best_valued(legal, workspace)
    temperature = array_at(workspace.settings, HEADER, np.float32)[TEMPERATURE]
    if temperature == 0:
        return best
    # A draw in one pass: each card replaces the choice by its share of the odds so far.
    chosen = best
    total = 0.0
    for card in each(legal):
        odds = np.exp((workspace.values[card] - workspace.values[best]) / temperature)
        total += odds
        if fraction(workspace) * total < odds:
            chosen = card
    return chosen
