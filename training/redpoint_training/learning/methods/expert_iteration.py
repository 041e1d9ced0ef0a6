"""Expert iteration: label positions by rollouts, fit the network to the labels, and repeat.

It follows Anthony, Tian and Barber (arXiv 1705.08439), with paired rollouts as the search.
`kernels/labels.py` says how a position is labelled.
"""

import itertools
from functools import partial

import numpy as np
import torch
from torch import Tensor

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env.game.chance import branch
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.learner import OPTIMIZERS, Learner, Round, divide_up
from redpoint_training.learning.methods.labelling import Examples, LabellingJob, make_examples
from redpoint_training.networks import CardNetwork
from redpoint_training.parallel.workers import Workers

_POSITIONS_A_JOB = 8192
_JOBS_IN_BUFFER = 16  # Replays are drawn from the examples of so many of the latest jobs.
_POINTS_A_UNIT = 10.0  # The loss is taken in these, which keeps gradients near one.


class ExpertIteration(Learner):
    """Workers label positions with the round's first weights, while this thread learns."""

    def __init__(
        self, config: TrainConfig, start: Weights | None, device: torch.device, workers: Workers
    ) -> None:
        self._config = config
        self._device = device
        self._workers = workers
        self._starts_trained = start is not None
        self.network = CardNetwork(config.width, config.blocks)
        if start is not None:
            self.network.load_weights(start.rescaled(1 / _POINTS_A_UNIT))
        self.module = self.network.to(device)
        make_optimizer = OPTIMIZERS[config.optimizer]
        self.optimizer = make_optimizer(self.module.parameters(), config.learning_rate)

    def weights(self) -> Weights:
        return self.network.weights(self._config.rules).rescaled(_POINTS_A_UNIT)

    def train(self, round_: Round) -> dict[str, float]:
        quota = round_.quota
        if quota is None:
            job_numbers: range | itertools.count[int] = itertools.count()
            positions = _POSITIONS_A_JOB
        else:
            job_numbers = range(divide_up(quota, _POSITIONS_A_JOB))
            positions = divide_up(quota, len(job_numbers))
        is_trained = round_.index > 0 or self._starts_trained
        learner = NetworkAgent(self.weights(), "learner") if is_trained else None
        job = LabellingJob(positions, self._config, round_.opponents, learner)
        seeds = (branch(round_.seed, number) for number in job_numbers)

        rng = np.random.default_rng(round_.seed)
        losses = []
        for examples in self._workers.map(partial(make_examples, job), seeds):
            losses += self._learn(examples, round_, is_new=True)
            if self._config.replays:
                self.replay_buffer = [*self.replay_buffer, examples._asdict()][-_JOBS_IN_BUFFER:]
                for index in rng.integers(len(self.replay_buffer), size=self._config.replays):
                    self._learn(Examples(**self.replay_buffer[index]), round_, is_new=False)
            if quota is None and round_.share_done == 1:
                break
        return {"label_error": float(np.sqrt(np.mean(losses))) * _POINTS_A_UNIT}

    def _learn(self, examples: Examples, round_: Round, is_new: bool) -> list[float]:
        """Make one pass over some examples, and return each batch's loss."""
        features, labels, counts = (torch.tensor(part, device=self._device) for part in examples)
        batches = max(round(len(counts) / self._config.batch_size), 1)
        losses = []
        first_row = 0
        for batch_counts in counts.tensor_split(batches):
            rows = slice(first_row, first_row + int(batch_counts.sum()))
            first_row = rows.stop
            loss = self._loss(features[rows], labels[rows], batch_counts)
            loss.backward()
            round_.descend(self.optimizer)
            losses.append(loss.item())
            round_.count(len(batch_counts) if is_new else 0)
        return losses

    def _loss(self, features: Tensor, labels: Tensor, counts: Tensor) -> Tensor:
        """The mean squared error of the cards that were tried.

        Only the differences within a position matter, so each error is taken from their mean there.
        """
        positions = torch.repeat_interleave(counts)
        scores = self.network.head(self.network.units(features, positions, counts))[:, 0]
        tried = labels.isfinite().nonzero()[:, 0]
        errors = (scores - labels / _POINTS_A_UNIT)[tried]
        positions = positions[tried]
        sums = torch.zeros_like(counts, dtype=errors.dtype).index_add(0, positions, errors)
        means = sums / positions.bincount()
        return (errors - means[positions]).square().mean()
