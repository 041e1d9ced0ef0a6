"""The card-shared network's forward pass, so that policies play in the compiled loop.

The weights are one flat float32 array: a header; the first layer's bias and matrix; for each
block its bias, its matrix for the context and its matrix for the card; and the head. Matrices have
a row for each input, so that the many inputs that are zero can be skipped.
"""

import numpy as np

from redpoint_agents.kernels.ranks import WIDTH as RANK_INPUTS
from redpoint_agents.kernels.ranks import write_ranks
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import LANES, add_rows, array_at, scratch
from redpoint_env.core.encodings.features import WIDTH as FEATURES
from redpoint_env.core.encodings.features import write_features
from redpoint_env.core.policies.signature import WORKSPACE, Workspace
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import Card, is_single
from redpoint_env.core.rules.generator import fraction
from redpoint_env.core.rules.state import MAX_LEGAL, Deal
from redpoint_env.core.rules.turn import legal_cards

MAX_WIDTH = 512
SIZE, WIDTH, BLOCKS, WORLDS, INPUTS = range(5)  # The header's fields, as int32.
TEMPERATURE = 5  # As float32.
HEADER = 16  # A whole cache line, which keeps the matrices aligned.
ROWS_SIZE = MAX_LEGAL * max(FEATURES, RANK_INPUTS)
_HIDDEN_SIZE = MAX_LEGAL * MAX_WIDTH


@compiled
def _layer(
    inputs: np.ndarray, size: int, matrix: np.ndarray, bias: np.ndarray, width: int, out: np.ndarray
) -> None:
    """out = bias + relu(inputs) @ matrix. `out` may be `inputs`."""
    offsets, factors = scratch(MAX_WIDTH, np.int64), scratch(MAX_WIDTH, np.float32)
    active = 0
    for index in range(size):
        offsets[active] = index * width
        factors[active] = inputs[index]
        active += inputs[index] > 0
    for first in range(0, width, LANES):
        add_rows(bias[first:], matrix[first:], offsets, factors, active, out[first:])


@compiled
def score_rows(address: int, features: np.ndarray, rows: int, scores: np.ndarray) -> None:
    """Score the first `rows` rows of a flat array of features, by the weights at an address."""
    header = array_at(address, HEADER, np.int32)
    width, weights = header[WIDTH], array_at(address, header[SIZE], np.float32)[HEADER:]
    hidden, context = scratch(_HIDDEN_SIZE, np.float32), scratch(MAX_WIDTH, np.float32)
    inputs, zero = header[INPUTS], np.float32(0)
    for row in range(rows):
        units = hidden[row * width :]
        _layer(features[row * inputs :], inputs, weights[width:], weights, width, units)
    weights = weights[width + inputs * width :]
    for _ in range(header[BLOCKS]):
        share = np.float32(1 / rows)
        for unit in range(width):
            context[unit] = zero
        for row in range(rows):
            units = hidden[row * width :]
            for unit in range(width):
                context[unit] += share * (units[unit] if units[unit] > zero else zero)
        _layer(context, width, weights[width:], weights, width, context)
        weights = weights[width + width * width :]
        for row in range(rows):
            units = hidden[row * width :]
            _layer(units, width, weights, context, width, units)
        weights = weights[width * width :]
    for row in range(rows):
        units = hidden[row * width :]
        for unit in range(width):
            units[unit] = weights[unit] * (units[unit] if units[unit] > zero else zero)
        even = odd = zero
        for unit in range(0, width, 2):
            even, odd = even + units[unit], odd + units[unit + 1]
        scores[row] = even + odd


@compiled
def score_cards(deal: Deal, address: int, workspace: Workspace) -> None:
    """Write the score of each legal card, less their mean. It reads only what the mover knows."""
    features, scores = scratch(ROWS_SIZE, np.int8), scratch(MAX_LEGAL, np.float32)
    reads_ranks, mean = array_at(address, HEADER, np.int32)[INPUTS] == RANK_INPUTS, 0.0
    rows = write_ranks(deal, features) if reads_ranks else write_features(deal, features)
    score_rows(address, features, rows, scores)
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
    legal, workspace = legal_cards(deal), scratch(1, WORKSPACE)[0]
    if is_single(legal):
        return 0.0
    score_cards(deal, address, workspace)
    return workspace.values[best_valued(legal, workspace)] - workspace.values[card]


@compiled
def follow_network(view: Deal, workspace: Workspace) -> Card:
    """The card that scores highest; or with a temperature, one drawn by the scores' softmax."""
    score_cards(view, workspace.settings, workspace)
    legal, temperature = (
        legal_cards(view),
        array_at(workspace.settings, HEADER, np.float32)[TEMPERATURE],
    )
    best = chosen = best_valued(legal, workspace)
    total = 0.0
    for card in each(legal if temperature else 0):
        odds = np.exp((workspace.values[card] - workspace.values[best]) / temperature)
        total += odds
        if fraction(workspace) * total < odds:
            chosen = card
    return chosen
