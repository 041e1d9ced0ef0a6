"""The card-shared networks, in torch.

A flat network has to learn the matching rule once for each card. These describe each legal card by
a *row* of inputs, and score every row with the same weights. Each later layer, called a block, also
sees the mean over the position's rows, so that a card is judged beside the others.

`redpoint_agents/kernels/network.py` is the same forward pass in compiled code.
"""

from dataclasses import replace
from typing import ClassVar

import torch
from torch import Tensor, nn

from redpoint_agents.kernels import ranks
from redpoint_agents.kernels.network import MAX_WIDTH
from redpoint_agents.stored.weights import FEATURES, RANKS, SCALES, Weights
from redpoint_env import FEATURE_NAMES, Game, Layout, Rules
from redpoint_env.game.cards import DECK
from redpoint_env.game.rules import MAX_PLAYERS, MIN_PLAYERS, RulesLike, as_rules
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath

ILLEGAL_LOGIT = -1e8
_EMPTY_SLOT = -1
_CARD_COLUMN = FEATURE_NAMES.index("card")  # It holds the card plus one, and 0 in an empty row.
_RAW_LAYOUT = Layout()
_COUNTED_PLANES = ("hand", "table", "pending", "peek", "flipped", "laid", "taken")
_MOST_LEGAL_CARDS = Rules(players=MIN_PLAYERS).hand_size
_SUITS = 4
_ALL_RANKS = len(DECK) // _SUITS  # Counts by rank are followed by their total, at this index.


def mean_by_position(units: Tensor, positions: Tensor, counts: Tensor) -> Tensor:
    """The mean of each position's rows. `positions` says whose each row is; `counts`, how many."""
    sums = units.new_zeros(len(counts), units.shape[1])
    sums.index_add_(0, positions, units)
    return sums / counts.clamp(min=1)[:, None]


def _is_exporting() -> bool:
    """Whether torch is recording this call as a graph, in which no shape may depend on the data."""
    return bool(torch.jit.is_tracing() or torch.compiler.is_compiling())


class _Block(nn.Module):
    """A layer that sees a card's own units, and the mean of those of all the legal cards."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.card = nn.Linear(width, width, bias=False)
        self.context = nn.Linear(width, width)

    def forward(self, units: Tensor, positions: Tensor, counts: Tensor) -> Tensor:
        context = self.context(mean_by_position(units, positions, counts))
        context_of_rows: Tensor = context.index_select(0, positions)
        return context_of_rows.addmm_(units, self.card.weight.T).relu_()


class SharedNetwork(nn.Module):
    """The layers of a card-shared network. A subclass names its kind of row in `reads`."""

    reads: ClassVar[str]
    scales: Tensor  # What each input is divided by.

    def __init__(self, width: int, blocks: int, rules: RulesLike = None) -> None:
        super().__init__()
        self.width = whole_number("width", width, 1, MAX_WIDTH)
        self.rules = as_rules(rules)
        self.register_buffer("scales", torch.tensor(SCALES[self.reads], dtype=torch.float32))
        self.first = nn.Linear(len(self.scales), width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(whole_number("blocks", blocks)))
        self.head = nn.Linear(width, 1, bias=False)

    def units(self, rows: Tensor, owners: Tensor, counts: Tensor) -> Tensor:
        """The last layer, for the rows of some positions' legal cards, listed one after another.

        `owners` says which position each row is from, and `counts` how many rows each has.
        """
        # Scaling the weights is the same as scaling the inputs, and there are fewer of them.
        weights = self.first.weight / self.scales
        units = nn.functional.linear(rows.float(), weights, self.first.bias).relu_()
        for block in self.blocks:
            units = block(units, owners, counts)
        return units

    def _score_legal_cards(
        self, rows: Tensor, positions: Tensor, cards: Tensor, counts: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each position's logits and summary, from the rows of its legal `cards` alone."""
        units = self.units(rows, positions, counts)
        logits = units.new_full((len(counts), len(DECK)), ILLEGAL_LOGIT)
        logits[positions, cards] = self.head(units)[:, 0]
        return logits, mean_by_position(units, positions, counts)

    def _score_every_slot(self, rows: Tensor, cards: Tensor) -> tuple[Tensor, Tensor]:
        """Each position's logits and summary, from rows by position and slot, empty ones too.

        It is slower than `_score_legal_cards`, but has the fixed shapes that an export needs.
        """
        is_legal = (cards != _EMPTY_SLOT).float()
        counts = is_legal.sum(dim=1, keepdim=True).clamp(min=1)
        averaging = (is_legal / counts)[:, None]  # Times the units, it gives their mean.
        units = self.first(rows.float() / self.scales).relu()
        for block in self.blocks:
            assert isinstance(block, _Block)
            units = (block.card(units) + block.context(averaging @ units)).relu()

        every_card = torch.arange(len(DECK), device=rows.device)
        slot_holds_card = (cards[..., None] == every_card).float()
        logits = (slot_holds_card * self.head(units)).sum(dim=1)
        is_held = slot_holds_card.sum(dim=1) > 0
        return logits.where(is_held, ILLEGAL_LOGIT), (averaging @ units)[:, 0]

    def weights(self, rules: RulesLike = None) -> Weights:
        """A copy of the weights that needs no torch."""
        tensors = {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}
        return Weights(tensors, as_rules(self.rules if rules is None else rules), self.reads)

    def load_weights(self, weights: Weights) -> None:
        """Take the weights of a policy of this kind and size."""
        tensors = {name: torch.tensor(array) for name, array in weights.tensors.items()}
        self.load_state_dict(tensors)

    def save(self, path: StrPath, rules: RulesLike = None) -> None:
        """Write a policy file, whose path then names an agent."""
        self.weights(rules).save(path)


class CardNetwork(SharedNetwork):
    """A torch module that scores every legal card with the same weights, from its row of features.

    Args:
        width: Units in each layer.
        blocks: Layers that also see the mean of the legal cards' rows.

    >>> from redpoint_env import BatchEnv
    >>> batch = BatchEnv(8, features=True)
    >>> rows = batch.layout.part(batch.reset().observation, "features")
    >>> logits, summary = CardNetwork(width=32)(torch.tensor(rows))
    >>> tuple(logits.shape), tuple(summary.shape)
    ((8, 52), (8, 32))
    """

    reads = FEATURES

    def __init__(self, width: int = 64, blocks: int = 1) -> None:
        super().__init__(width, blocks)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (n, 52), hugely negative for illegal cards, and a summary (n, width)."""
        cards = features[..., _CARD_COLUMN].long() - 1
        if _is_exporting():
            return self._score_every_slot(features, cards)
        is_legal = cards != _EMPTY_SLOT
        positions, slots = is_legal.nonzero(as_tuple=True)
        rows = features[positions, slots]
        return self._score_legal_cards(rows, positions, cards[positions, slots], is_legal.sum(1))


class RankNetwork(SharedNetwork):
    """A torch module for the raw cards. It knows which ranks match and what cards are worth.

    For each legal card it counts the cards and points in each plane of the observation: in all, of
    the card's own rank, and of the rank that it matches. All cards share the same weights.

    Args:
        width: Units in each layer.
        blocks: Layers that also see the mean of the legal cards' rows.
        rules: The house rules, which say what the black aces are worth.

    >>> from redpoint_env import BatchEnv
    >>> logits, summary = RankNetwork(width=32)(torch.tensor(BatchEnv(8).reset().observation))
    >>> tuple(logits.shape), tuple(summary.shape)
    ((8, 52), (8, 32))
    """

    reads = RANKS
    points: Tensor  # By the number of players, less two, and card.
    rank_points: Tensor  # The same, for all four cards of each card's rank.
    matches: Tensor  # By card: the rank that it matches, from 0.
    in_rank: Tensor  # By card and rank: 1 for its own, and at _ALL_RANKS.

    def __init__(self, width: int = 64, blocks: int = 2, rules: RulesLike = None) -> None:
        super().__init__(width, blocks, rules)
        points = torch.tensor(_points_at_each_table(self.rules)).float()
        rank_points = points.unflatten(1, (-1, _SUITS)).sum(dim=2)
        matches = [next(filter(card.matches, DECK)).rank - 1 for card in DECK]
        in_rank = torch.zeros(len(DECK), _ALL_RANKS + 1)
        in_rank[range(len(DECK)), [card.rank - 1 for card in DECK]] = 1
        in_rank[:, _ALL_RANKS] = 1
        self.register_buffer("points", points, persistent=False)
        self.register_buffer("rank_points", rank_points, persistent=False)
        self.register_buffer("matches", torch.tensor(matches), persistent=False)
        self.register_buffer("in_rank", in_rank, persistent=False)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (n, 52), hugely negative for illegal cards, and a summary (n, width)."""
        if observations.ndim != 2 or observations.shape[1] < _RAW_LAYOUT.size:
            raise ValueError(
                "RankNetwork reads a batch of the encoding 'cards', of shape "
                f"(n, {_RAW_LAYOUT.size}), not {tuple(observations.shape)}"
            )
        parts = {name: observations[:, place] for name, place in _RAW_LAYOUT.slices.items()}
        if _is_exporting():
            is_legal, cards = parts["legal"].float().topk(_MOST_LEGAL_CARDS)
            positions = torch.ones_like(cards).cumsum(dim=0) - 1
            rows = self._rows(parts, positions.flatten(), cards.flatten())
            by_slot = rows.unflatten(0, (-1, _MOST_LEGAL_CARDS))
            return self._score_every_slot(by_slot, cards.where(is_legal > 0, _EMPTY_SLOT))
        positions, cards = parts["legal"].nonzero(as_tuple=True)
        counts = torch.bincount(positions, minlength=len(observations))
        rows = self._rows(parts, positions, cards)
        return self._score_legal_cards(rows, positions, cards, counts)

    def _rows(self, parts: dict[str, Tensor], positions: Tensor, cards: Tensor) -> Tensor:
        """The row that `kernels/ranks.py` writes, for each pair of a position and a card."""
        table = parts["players"][:, 0].long() - MIN_PLAYERS
        rank = cards // _SUITS
        matching_rank = self.matches[cards]

        # Each plane's cards and points: by position and rank, then by plane.
        planes = torch.cat([parts[name] for name in _COUNTED_PLANES], dim=1).float()
        planes = planes.unflatten(1, (-1, len(DECK)))
        card_counts = planes @ self.in_rank
        card_points = (planes * self.points[table][:, None]) @ self.in_rank
        by_rank = torch.stack([card_counts.mT, card_points.mT], dim=-1).flatten(0, 1)
        by_rank = by_rank.clamp(max=ranks.MOST_POINTS)
        first_rank = positions * (_ALL_RANKS + 1)
        of_each = [
            by_rank.index_select(0, first_rank + index)
            for index in (_ALL_RANKS, rank, matching_rank)
        ]
        counted = torch.cat(of_each, dim=-1).flatten(1)

        moment = torch.cat([parts[name] for name in ("sweep", "players", "order", "turn")], dim=1)
        sweep, players, order, turn = moment.index_select(0, positions).unbind(dim=1)
        table = table[positions]
        facts = (
            self.points[table, cards],
            self.rank_points[table, rank],
            self.rank_points[table, matching_rank],
            rank == matching_rank,
            rank + 1 == sweep,
            parts["pending"][positions, cards],
            players,
            order,
            turn,
            parts["phase"][positions, 0] > 0,
        )
        return torch.cat([counted, torch.stack([fact.float() for fact in facts], dim=1)], dim=1)


def _points_at_each_table(rules: Rules) -> list[list[int]]:
    """What each card is worth with two, three and four players."""
    points = []
    for players in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        view = Game(replace(rules, players=players), seed=0).view()
        points.append([view.worth(card) for card in DECK])
    return points
