"""The card-shared networks, in torch.

A flat network has to learn the matching rule once for each card. These score every legal card with
the same weights, from a row of inputs about that card, with the mean of the rows as context.
"""

from dataclasses import replace
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from redpoint_agents.kernels import ranks
from redpoint_agents.kernels.network import MAX_WIDTH
from redpoint_agents.stored.weights import FEATURES, RANKS, SCALES, Weights
from redpoint_env import FEATURE_NAMES, Game, Layout, Rules
from redpoint_env.game.cards import DECK
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath

ILLEGAL_LOGIT = -1e8
_CARD = FEATURE_NAMES.index("card")  # The card plus one, and 0 in an empty row.
_RAW = Layout()
_PLANES = ("hand", "table", "pending", "peek", "flipped", "laid", "taken")
_TABLES = (2, 3, 4)
_MOST_LEGAL = Rules(players=min(_TABLES)).hand_size


def pool(units: Tensor, owners: Tensor, counts: Tensor) -> Tensor:
    """The mean of each position's rows."""
    sums = units.new_zeros(len(counts), units.shape[1]).index_add_(0, owners, units)
    return sums / counts.clamp(min=1)[:, None]


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.card = nn.Linear(width, width, bias=False)
        self.context = nn.Linear(width, width)

    def forward(self, units: Tensor, owners: Tensor, counts: Tensor) -> Tensor:
        context = self.context(pool(units, owners, counts)).index_select(0, owners)
        return context.addmm_(units, self.card.weight.T).relu_()


class SharedNetwork(nn.Module):
    """The layers. A subclass says which rows they read."""

    reads: ClassVar[str]
    scales: Tensor

    def __init__(self, width: int, blocks: int, rules: RulesLike = None) -> None:
        super().__init__()
        self.width, self.rules = whole_number("width", width, 1, MAX_WIDTH), as_rules(rules)
        self.register_buffer("scales", torch.tensor(SCALES[self.reads], dtype=torch.float32))
        self.first = nn.Linear(len(self.scales), width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(whole_number("blocks", blocks)))
        self.head = nn.Linear(width, 1, bias=False)

    def units(self, rows: Tensor, owners: Tensor, counts: Tensor) -> Tensor:
        """The last layer for the legal rows alone; `owners` says which position each is from."""
        units = nn.functional.linear(rows.float(), self.first.weight / self.scales, self.first.bias)
        units = units.relu_()
        for block in self.blocks:
            units = block(units, owners, counts)
        return units

    def _score(self, rows: Tensor, cards: Tensor) -> tuple[Tensor, Tensor]:
        """Logits and a summary, from rows by position and slot. An empty slot's card is -1."""
        if torch.jit.is_tracing() or torch.compiler.is_compiling():
            return self._score_every_slot(rows, cards)
        legal = cards >= 0
        owners, places = legal.nonzero(as_tuple=True)
        counts = legal.sum(dim=1)
        units = self.units(rows[owners, places], owners, counts)
        logits = units.new_full((len(rows), len(DECK)), ILLEGAL_LOGIT)
        logits[owners, cards[owners, places]] = self.head(units)[:, 0]
        return logits, pool(units, owners, counts)

    def _score_every_slot(self, rows: Tensor, cards: Tensor) -> tuple[Tensor, Tensor]:
        """It is slower, but has the fixed shapes that an export needs."""
        legal = (cards >= 0).float()
        shares = (legal / legal.sum(dim=1, keepdim=True).clamp(min=1))[:, None]
        units = self.first(rows.float() / self.scales).relu()
        block: Any
        for block in self.blocks:
            units = (block.card(units) + block.context(shares @ units)).relu()
        places = (cards[..., None] == torch.arange(len(DECK), device=rows.device)).float()
        logits = (places * self.head(units)).sum(dim=1)
        return logits.where(places.sum(dim=1) > 0, ILLEGAL_LOGIT), (shares @ units)[:, 0]

    def weights(self, rules: RulesLike = None) -> Weights:
        """A copy of the weights that needs no torch."""
        tensors = {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}
        return Weights(tensors, as_rules(self.rules if rules is None else rules), self.reads)

    def load_weights(self, weights: Weights) -> None:
        """Take the weights of a policy of this kind and size."""
        self.load_state_dict({name: torch.tensor(t) for name, t in weights.tensors.items()})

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
        return self._score(features, features[..., _CARD].long() - 1)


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
    points: Tensor
    matches: Tensor

    def __init__(self, width: int = 64, blocks: int = 2, rules: RulesLike = None) -> None:
        super().__init__(width, blocks, rules)
        views = (Game(replace(self.rules, players=players), 0).view() for players in _TABLES)
        points = [[view.worth(card) for card in DECK] for view in views]
        matches = [next(filter(card.matches, DECK)).rank - 1 for card in DECK]
        self.register_buffer("points", torch.tensor(points).float(), persistent=False)
        self.register_buffer("matches", torch.tensor(matches), persistent=False)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (n, 52), hugely negative for illegal cards, and a summary (n, width)."""
        if observations.ndim != 2 or observations.shape[1] < _RAW.size:
            raise ValueError(
                f"RankNetwork reads a batch of the encoding 'cards', of shape (n, {_RAW.size}), "
                f"not {tuple(observations.shape)}"
            )
        raw = {name: observations[:, place].float() for name, place in _RAW.slices.items()}
        is_legal, cards = raw["legal"].topk(_MOST_LEGAL)
        return self._score(self._rows(raw, cards), cards.where(is_legal > 0, -1))

    def _rows(self, raw: dict[str, Tensor], cards: Tensor) -> Tensor:
        """What kernels/ranks.py writes, for each of these cards in each position."""
        points = self.points[raw["players"][:, 0].long() - min(_TABLES)]
        planes = torch.cat([*(raw[name] for name in _PLANES), torch.ones_like(points)], dim=1)
        planes = planes.unflatten(1, (-1, len(DECK)))
        by_card = torch.stack([planes, planes * points[:, None]], dim=-1)
        by_rank = by_card.unflatten(2, (-1, 4)).sum(dim=3).transpose(1, 2)
        rank, match = cards // 4, self.matches[cards]
        own, matching = (by_rank.take_along_dim(r[..., None, None], 1) for r in (rank, match))
        totals = by_rank.sum(dim=1, keepdim=True).clamp(max=ranks.MOST_POINTS).expand_as(own)
        facts = (
            points.gather(1, cards),
            own[:, :, -1, 1],  # The last plane is the whole deck.
            matching[:, :, -1, 1],
            rank == match,
            rank + 1 == raw["sweep"],
            raw["pending"].gather(1, cards),
            *(raw[name] for name in ("players", "order", "turn")),
            raw["phase"] > 0,
        )
        counted = torch.cat([totals, own, matching], dim=-1)[:, :, :-1].flatten(2)
        return torch.cat([counted, *(f.float().expand_as(cards)[..., None] for f in facts)], dim=-1)
