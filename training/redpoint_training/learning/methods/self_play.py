"""Self-play from nothing: actor-critic on the raw cards and the true score, with no teacher.

Each update plays some whole deals in the compiled loop, and takes one step on them. The policy that
played is the one that learns, so there are no ratios to clip, and no deal is ever cut short.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env import Games
from redpoint_env.seats.playing import play_out
from redpoint_env.seats.running import running
from redpoint_env.util.threads import in_slices
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.league import Mix, players_in
from redpoint_training.learning.learner import OPTIMIZERS, Learner, Round
from redpoint_training.learning.methods.kernels import EVERY_SEAT, Played, explore, replay
from redpoint_training.networks import ILLEGAL_LOGIT, RankNetwork

POINTS_A_UNIT = 20.0  # Values are in these, which keeps gradients near one.
LAMBDA = 0.5  # How much of a return comes from later play, and not from the critic.
VALUE_WEIGHT = 0.5
SHARE = 512  # The turns that a thread takes on at once.
COPIES = 4  # How many times each deal is played.


class SelfPlay(Learner):
    def __init__(
        self, config: TrainConfig, start: Weights | None, device: torch.device, threads: int
    ) -> None:
        self._config, self._device, self._threads = config, device, threads
        self.network = RankNetwork(config.width, config.blocks, config.rules)
        self.critic = nn.Linear(config.width, 1)
        if start is not None:
            self.network.load_weights(start)
        self.module = nn.ModuleList([self.network, self.critic]).to(device)
        self.optimizer = OPTIMIZERS[config.optimizer](
            self.module.parameters(), config.learning_rate
        )

    def weights(self) -> Weights:
        return self.network.weights()

    def train(self, round_: Round) -> dict[str, float]:
        rng, figures = np.random.default_rng(round_.seed), []
        with running(players_in(round_.opponents), round_.seed):
            while turns := round_.steps_wanted(self._config.batch_size):
                seeds = rng.integers(1 << 63, size=max(turns // SHARE, 1)).tolist()
                figures += self._update(turns // len(seeds), seeds, round_)
        return dict(zip(("entropy", "value_error"), np.mean(figures, axis=0), strict=True))

    def _update(self, turns: int, seeds: list[int], round_: Round) -> list[tuple[float, float]]:
        """Threads each play a share and find its gradients, which are added up in a fixed order."""
        learner = NetworkAgent(self.weights(), "self", temperature=1)
        weights = list(self.module.parameters())
        shares: list[Any] = [None] * len(seeds)

        def work(start: int, stop: int) -> None:
            for index in range(start, stop):
                played = self._play(learner, turns, round_.opponents, seeds[index])
                loss, figures = self._loss(played, round_)
                gradients = torch.autograd.grad(loss / len(seeds), weights)
                shares[index] = gradients, figures, len(played.counts)

        in_slices(work, len(seeds), self._threads)
        gradients, figures, steps = zip(*shares, strict=True)
        for weight, first, *others in zip(weights, *gradients, strict=True):
            weight.grad = sum(others, first)
        round_.descend(self.optimizer)
        round_.count(sum(steps))
        return list(figures)

    def _play(self, learner: NetworkAgent, turns: int, opponents: Mix, seed: int) -> Played:
        """About so many turns of the learner: in every seat, or in one against its opponents."""
        rules = self._config.rules
        turns_a_game = rules.hand_size * (1 if opponents else rules.players)
        deals = np.arange(max(turns // (turns_a_game * COPIES), 1)).repeat(COPIES)
        games, seats = Games.dealt(deals[-1] + 1, seed, rules)[deals], deals % rules.players
        explore(games.raw, seats, self._config.exploring)
        tables = {(learner, *table): weight for table, weight in opponents.items()}
        play_out(games, tables or learner, seed, seats)
        return replay(games.raw, seats if opponents else np.full(len(games), EVERY_SEAT))

    def _loss(self, played: Played, round_: Round) -> tuple[Tensor, tuple[float, float]]:
        """With the entropy and the critic's error, for the log."""
        rows, counts = self._tensor(played.rows), self._tensor(played.counts)
        owners = torch.repeat_interleave(counts)
        units = self.network.units(rows, owners, counts)

        # A column for each decision, since a softmax down short columns is far quicker.
        places = torch.arange(len(rows), device=self._device) - (counts.cumsum(0) - counts)[owners]
        logits = units.new_full((played.counts.max(), len(counts)), ILLEGAL_LOGIT)
        logits[places, owners] = self.network.head(units)[:, 0]
        log_chances = logits.log_softmax(dim=0)
        chosen = log_chances.gather(0, self._tensor(played.chosen)[None])[0]
        entropy = -(log_chances.exp() * log_chances).sum(dim=0).mean()

        # What the mover has yet to win at the start of a turn is a sum over its cards.
        by_decision = units.new_zeros(len(counts)).index_add(0, owners, self.critic(units)[:, 0])
        to_come = by_decision[self._tensor(played.starts_turn)]
        (so_far, final), is_own = played.scores[:2] / POINTS_A_UNIT, self._tensor(played.scores[2])
        values = self._tensor(so_far) + to_come.view(so_far.shape)
        errors = is_own * (self._tensor(returns(values.numpy(force=True), final)) - values)

        # A turn's play and its targets are credited together.
        advantages = beyond_luck(errors.detach()).flatten()[self._tensor(played.turns)]
        bonus = self._config.entropy * (1 - round_.share_of_run) * entropy
        value_loss = errors.square().mean()
        loss = VALUE_WEIGHT * value_loss - (advantages * chosen).mean() - bonus
        return loss, (entropy.item(), value_loss.item() ** 0.5 * POINTS_A_UNIT)

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self._device)


def returns(values: np.ndarray, final: np.ndarray) -> np.ndarray:
    """The λ-return of each turn, by game, the seat's turn and seat, as an estimate of the score."""
    estimates = final.copy()
    for turn in reversed(range(values.shape[1] - 1)):
        estimates[:, turn] = LAMBDA * estimates[:, turn + 1] + (1 - LAMBDA) * values[:, turn + 1]
    return estimates


def beyond_luck(errors: Tensor) -> Tensor:
    """Each less the mean of the same turn in the deal's other copies, which flip the same cards."""
    copies = errors.unflatten(0, (-1, COPIES))
    return (copies - copies.mean(dim=1, keepdim=True)) * COPIES / (COPIES - 1)
