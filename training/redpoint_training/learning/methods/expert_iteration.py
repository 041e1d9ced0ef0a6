"""Expert iteration: label positions by paired rollouts, regress on them, and roll out again."""

import itertools
from functools import partial

import numpy as np
import torch

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env.game.chance import branch
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.learner import OPTIMIZERS, Learner, Round
from redpoint_training.learning.methods.labelling import Examples, Lesson, make_examples
from redpoint_training.networks import CardNetwork
from redpoint_training.parallel.workers import Workers

_LESSON_POSITIONS = 8192
_REMEMBERED = 16  # Replays are drawn from so many of the latest lessons.
_POINTS_A_UNIT = 10.0  # The loss is taken in these, which keeps gradients near one.


class ExpertIteration(Learner):
    """Workers label positions with the round's first weights, while this thread learns."""

    def __init__(
        self, config: TrainConfig, start: Weights | None, device: torch.device, workers: Workers
    ) -> None:
        self._config, self._device, self._workers = config, device, workers
        self._starts_trained = start is not None
        self.network = CardNetwork(config.width, config.blocks)
        if start is not None:
            self.network.load_weights(start.rescaled(1 / _POINTS_A_UNIT))
        self.module = self.network.to(device)
        self.optimizer = OPTIMIZERS[config.optimizer](
            self.module.parameters(), config.learning_rate
        )

    def weights(self) -> Weights:
        return self.network.weights(self._config.rules).rescaled(_POINTS_A_UNIT)

    def train(self, round_: Round) -> dict[str, float]:
        config, quota = self._config, round_.quota
        is_trained = round_.index > 0 or self._starts_trained
        count = None if quota is None else -(-quota // _LESSON_POSITIONS)
        lesson = Lesson(
            positions=_LESSON_POSITIONS if quota is None or not count else -(-quota // count),
            config=config,
            opponents=round_.opponents,
            learner=NetworkAgent(self.weights(), "learner") if is_trained else None,
        )
        seeds = (branch(round_.seed, n) for n in itertools.islice(itertools.count(), count))
        rng, errors = np.random.default_rng(round_.seed), []
        for examples in self._workers.map(partial(make_examples, lesson), seeds):
            self.replay_buffer = (
                [*self.replay_buffer, examples._asdict()][-_REMEMBERED:] if config.replays else []
            )
            errors += self._learn(examples, round_, is_new=True)
            for again in rng.integers(len(self.replay_buffer) or 1, size=config.replays):
                self._learn(Examples(**self.replay_buffer[again]), round_, is_new=False)
            if quota is None and round_.share_done == 1:
                break
        return {"label_error": float(np.sqrt(np.mean(errors))) * _POINTS_A_UNIT}

    def _learn(self, examples: Examples, round_: Round, is_new: bool) -> list[float]:
        """One pass. Only the differences within a position count, so errors are centred there."""
        features, labels, counts = (torch.tensor(part, device=self._device) for part in examples)
        batches, first, losses = max(round(len(counts) / self._config.batch_size), 1), 0, []
        for sizes in counts.tensor_split(batches):
            owners = torch.repeat_interleave(sizes)
            rows, first = slice(first, first + len(owners)), first + len(owners)
            scores = self.network.head(self.network.units(features[rows], owners, sizes))
            tried = labels[rows].isfinite().nonzero()[:, 0]
            errors, owners = (scores[:, 0] - labels[rows] / _POINTS_A_UNIT)[tried], owners[tried]
            means = torch.zeros_like(sizes, dtype=errors.dtype).index_add(0, owners, errors)
            loss = (errors - (means / owners.bincount())[owners]).square().mean()
            loss.backward()
            round_.descend(self.optimizer)
            losses.append(loss.item())
            round_.count(len(sizes) * is_new)
        return losses
