"""The card-shared network, in torch.

A flat network has to learn the matching rule once for each card. This one scores every legal card
with the same weights, from that card's row of features, with the mean of the rows as context.
"""

from typing import Any

import torch
from torch import Tensor, nn

from redpoint_agents.kernels.network import MAX_WIDTH
from redpoint_agents.stored.weights import Weights
from redpoint_env import FEATURE_NAMES, FEATURE_SCALES
from redpoint_env.core.encodings.features import CARD
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath

ILLEGAL_LOGIT = -1e8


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


class CardNetwork(nn.Module):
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

    scales: Tensor

    def __init__(self, width: int = 64, blocks: int = 1) -> None:
        super().__init__()
        self.width = whole_number("width", width, 1, MAX_WIDTH)
        self.register_buffer("scales", torch.tensor(FEATURE_SCALES, dtype=torch.float32))
        self.first = nn.Linear(len(FEATURE_NAMES), width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(whole_number("blocks", blocks)))
        self.head = nn.Linear(width, 1, bias=False)

    def units(self, rows: Tensor, owners: Tensor, counts: Tensor) -> Tensor:
        """The last layer for the legal rows alone; `owners` says which position each is from."""
        units = nn.functional.linear(rows.float(), self.first.weight / self.scales, self.first.bias)
        units = units.relu_()
        for block in self.blocks:
            units = block(units, owners, counts)
        return units

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (n, 52), hugely negative for illegal cards, and a summary (n, width)."""
        legal = features[..., CARD] > 0
        if torch.jit.is_tracing():
            return self._dense(features, legal)
        owners, places = legal.nonzero(as_tuple=True)
        rows, counts = features[owners, places], legal.sum(dim=1)
        units = self.units(rows, owners, counts)
        logits = units.new_full((len(features), DECK_SIZE), ILLEGAL_LOGIT)
        logits[owners, rows[:, CARD].long() - 1] = self.head(units)[:, 0]
        return logits, pool(units, owners, counts)

    def _dense(self, features: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
        """`forward` over the empty rows too. It is slower, but has the fixed shapes of ONNX."""
        shares = (legal / legal.sum(dim=1, keepdim=True).clamp(min=1))[:, None]
        units = self.first(features.float() / self.scales).relu()
        block: Any
        for block in self.blocks:
            units = (block.card(units) + block.context(shares @ units)).relu()
        places = features[..., CARD, None] == torch.arange(1, DECK_SIZE + 1, device=features.device)
        logits = (places * self.head(units)).sum(dim=1)
        return logits.where(places.any(dim=1), ILLEGAL_LOGIT), (shares @ units)[:, 0]

    def weights(self, rules: RulesLike = None) -> Weights:
        """A copy of the weights that needs no torch."""
        tensors = {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}
        return Weights(tensors, as_rules(rules))

    def load_weights(self, weights: Weights) -> None:
        """Take the weights of a policy of this size."""
        self.load_state_dict({name: torch.tensor(t) for name, t in weights.tensors.items()})

    def save(self, path: StrPath, rules: RulesLike = None) -> None:
        """Write a policy file, whose path then names an agent."""
        self.weights(rules).save(path)
