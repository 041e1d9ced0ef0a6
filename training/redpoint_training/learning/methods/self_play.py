"""Self-play from nothing: actor-critic on the raw cards and the true score, with no teacher.

Each update plays some whole deals in the compiled loop, and takes one step on them. The policy that
played is the one that learns, so there are no ratios to clip, and no deal is ever cut short. The
loss has four parts:

- The policy gradient, with each turn's λ-return less the critic's value as its advantage.
- An entropy bonus, which falls as the run goes on.
- The critic's squared error.
- The squared error of a side task: what the mover will score from each card's rank and the matching
  one, if the card is played now and if it is kept. That has far less noise than the score. The idea
  is KataGo's ownership target (Wu, arXiv 1902.10565).

Moves that were made while exploring are not the policy's own, so they have no policy gradient. They
are imitated where they did better than the critic expected (Oh et al., arXiv 1806.05635).
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import HISTORY, Weights
from redpoint_env import Games
from redpoint_env.seats.playing import play_out
from redpoint_env.seats.running import running
from redpoint_env.util.threads import in_slices
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.league import players_in
from redpoint_training.learning.learner import OPTIMIZERS, Learner, Round
from redpoint_training.learning.methods.kernels.exploring import play_explored_turns
from redpoint_training.learning.methods.kernels.replay import Replay, replay
from redpoint_training.networks import ILLEGAL_LOGIT, SharedNetwork

POINTS_A_UNIT = 20.0  # Values are in these, which keeps gradients near one.
LAMBDA = 0.7  # How much of a return comes from later play, and not from the critic.
VALUE_WEIGHT = 0.5
SIDE_TASK_WEIGHT = 0.2
IMITATION_WEIGHT = 1.5
FINAL_ENTROPY = 0.2  # The entropy bonus at the end, as a share of that at the start.
TURNS_A_SHARE = 512  # An update is made of shares, and a thread takes on one at a time.


class HistoryNetwork(SharedNetwork):
    """The layers, on the rows of `kernels/history.py`. Only compiled code makes those."""

    reads = HISTORY


class _Share(NamedTuple):
    """What one share of an update came to."""

    gradients: tuple[Tensor, ...]
    decisions: int
    entropy: float
    value_error: float  # In points.


class SelfPlay(Learner):
    """One network plays every seat; or if the run has opponents, one seat against them."""

    def __init__(
        self, config: TrainConfig, start: Weights | None, device: torch.device, threads: int
    ) -> None:
        self._config = config
        self._device = device
        self._threads = threads
        self.network = HistoryNetwork(config.width, config.blocks, config.rules)
        self.critic = nn.Linear(config.width, 1)
        self.side_task = nn.Linear(config.width, 2)  # If the card is kept, and if it is played.
        if start is not None:
            self.network.load_weights(start.with_history())
        self.module = nn.ModuleList([self.network, self.critic, self.side_task]).to(device)
        make_optimizer = OPTIMIZERS[config.optimizer]
        self.optimizer = make_optimizer(self.module.parameters(), config.learning_rate)

    def weights(self) -> Weights:
        return self.network.weights()

    def train(self, round_: Round) -> dict[str, float]:
        rng = np.random.default_rng(round_.seed)
        figures = []
        with running(players_in(round_.opponents), round_.seed):
            while turns := round_.steps_wanted(self._config.batch_size):
                seeds = rng.integers(1 << 63, size=max(turns // TURNS_A_SHARE, 1)).tolist()
                shares = self._update(turns // len(seeds), seeds, round_)
                figures += [(share.entropy, share.value_error) for share in shares]
        entropy, value_error = np.mean(figures, axis=0)
        return {"entropy": entropy, "value_error": value_error}

    def _update(self, turns: int, seeds: list[int], round_: Round) -> list[_Share]:
        """Take one step. Each seed is a share of about so many turns, which one thread plays."""
        learner = NetworkAgent(self.weights(), "self", temperature=1)
        by_index: dict[int, _Share] = {}

        def work(start: int, stop: int) -> None:
            for index in range(start, stop):
                played = self._play(learner, turns, seeds[index], round_)
                by_index[index] = self._learn_from(played, round_)

        in_slices(work, len(seeds), self._threads)
        # The gradients are added up in a fixed order, so the number of threads changes nothing.
        shares = [by_index[index] for index in range(len(seeds))]
        for index, weight in enumerate(self.module.parameters()):
            weight.grad = torch.stack([share.gradients[index] for share in shares]).mean(dim=0)
        round_.descend(self.optimizer)
        round_.count(sum(share.decisions for share in shares))
        return shares

    def _play(self, learner: NetworkAgent, turns: int, seed: int, round_: Round) -> Replay:
        """Play about so many turns of the learner's, in new deals."""
        rules = self._config.rules
        every_seat = not round_.opponents
        turns_a_deal = rules.hand_size * (rules.players if every_seat else 1)
        games = Games.dealt(max(turns // turns_a_deal, 1), seed, rules)
        seats = np.arange(len(games)) % rules.players  # Of the learner, or of the explorer.
        if self._config.exploring:
            share = self._config.exploring * (1 - round_.share_of_run)
            play_explored_turns(games.raw, seats, share, learner.entry().settings)
        tables = {(learner, *others): weight for others, weight in round_.opponents.items()}
        play_out(games, learner if every_seat else tables, seed, seats)
        return replay(games.raw, seats, every_seat)

    def _learn_from(self, played: Replay, round_: Round) -> _Share:
        counts = self._tensor(played.decisions["legal_count"])
        chosen = self._tensor(played.decisions["chosen"])
        starts_turn = self._tensor(played.decisions["starts_turn"])
        # For each row: which decision it is from, and its place among that decision's rows.
        decisions = torch.repeat_interleave(counts)
        first_rows = counts.cumsum(0) - counts
        places = torch.arange(len(decisions), device=self._device) - first_rows[decisions]
        units = self.network.units(self._tensor(played.rows), decisions, counts)

        # A column for each decision, since a softmax down short columns is far quicker.
        logits = units.new_full((int(counts.max()), len(counts)), ILLEGAL_LOGIT)
        logits[places, decisions] = self.network.head(units)[:, 0]
        log_chances = logits.log_softmax(dim=0)
        entropy = -(log_chances.exp() * log_chances).sum(dim=0).mean()

        # What the mover has yet to win at the start of a turn is a sum over its cards.
        to_come = units.new_zeros(len(counts)).index_add(0, decisions, self.critic(units)[:, 0])
        value_loss, advantages = self._judge_turns(played, to_come[starts_turn])
        # A turn's play and its targets share one advantage.
        advantages = advantages[self._tensor(played.decisions["turn"])]
        policy_loss = -(advantages * log_chances.gather(0, chosen[None])[0]).mean()

        if_kept, if_played = self.side_task(units).unbind(dim=1)
        predicted = if_played.where(places == chosen[decisions], if_kept)
        side_errors = predicted - self._tensor(played.rank_outcomes) / POINTS_A_UNIT
        side_loss = (side_errors.square() * starts_turn[decisions]).sum() / len(counts)

        bonus = self._config.entropy * (1 - (1 - FINAL_ENTROPY) * round_.share_of_run)
        loss = policy_loss - bonus * entropy
        loss += VALUE_WEIGHT * value_loss + SIDE_TASK_WEIGHT * side_loss
        return _Share(
            gradients=torch.autograd.grad(loss, list(self.module.parameters())),
            decisions=len(counts),
            entropy=entropy.item(),
            value_error=value_loss.item() ** 0.5 * POINTS_A_UNIT,
        )

    def _judge_turns(self, played: Replay, to_come: Tensor) -> tuple[Tensor, Tensor]:
        """The critic's loss, and each turn's advantage, given what the critic has yet to come."""
        turns = played.turns
        so_far = self._tensor(turns["score_so_far"].astype(np.float32) / POINTS_A_UNIT)
        values = so_far + to_come.view(turns.shape)
        expected = values.numpy(force=True)
        final = turns["final_score"].astype(np.float32) / POINTS_A_UNIT
        returns = lambda_returns(expected, final)

        imitation = IMITATION_WEIGHT * np.maximum(final - expected, 0)
        advantages = np.where(turns["is_explored"], imitation, returns - expected)
        errors = (self._tensor(returns) - values) * self._tensor(~turns["is_explored"])
        return errors.square().mean(), self._tensor(advantages.ravel())

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(array), device=self._device)


def lambda_returns(values: NDArray[np.float32], final: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each turn's estimate of the final score. The arrays go by deal, the seat's turn and seat."""
    returns = final.copy()
    for turn in reversed(range(values.shape[1] - 1)):
        returns[:, turn] = LAMBDA * returns[:, turn + 1] + (1 - LAMBDA) * values[:, turn + 1]
    return returns
