"""Per-seat transitions and advantages."""

import numpy as np
import pytest

from redpoint_env import BatchEnv, Rules
from redpoint_training import seat_advantages, seat_transitions


def rollout(reward="dense", players=4, steps=90):
    env = BatchEnv(6, seed=0, rules=Rules(players=players), reward=reward)
    timestep, rows = env.reset(), []
    for _ in range(steps):
        player, timestep = timestep.player, env.step(env.random_actions())
        rows.append((player, timestep.rewards, timestep.terminated))
    return tuple(map(np.stack, zip(*rows, strict=True)))


def test_a_move_is_linked_to_the_same_seats_next_move():
    # Seat 0 plays and chooses a target, seat 1 ends the deal, and seat 1 leads the next.
    players, ends = [[0], [0], [1], [1]], [[False], [False], [True], [False]]
    rewards = [[[0, 0]], [[3, -3]], [[-1, 1]], [[0, 5]]]
    transitions = seat_transitions(players, rewards, ends)
    assert transitions.rewards[:, 0].tolist() == [0, 2, 1, 5]
    assert transitions.next_step[:, 0].tolist() == [1, -1, -1, -1]
    assert transitions.terminated[:, 0].tolist() == [False, True, True, False]
    assert transitions.complete[:, 0].tolist() == [True, True, True, False]
    assert len(transitions) == 4  # Programs unpack it.


def test_where_the_deal_ended_a_first_moves_return_is_its_seats_score():
    movers, rewards, ends = rollout(steps=40)  # A deal and a half.
    transitions = seat_transitions(movers, rewards, ends)
    _, returns = seat_advantages(transitions, np.zeros(movers.shape), gae_lambda=1)
    for row, end in enumerate(ends.argmax(axis=0)):
        assert transitions.deal_ended[:, row].tolist() == [step <= end for step in range(40)]
        assert transitions.complete[end + 1, row]
        assert returns[0, row] == pytest.approx(rewards[: end + 1, row, movers[0, row]].sum())


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize(("gamma", "gae_lambda"), [(1, 1), (0.9, 0.7), (1, 0)])
def test_advantages_are_ordinary_gae_over_each_seats_own_episode(players, gamma, gae_lambda):
    movers, rewards, ends = rollout(players=players)
    values = np.random.default_rng(0).normal(size=movers.shape)
    transitions = seat_transitions(movers, rewards, ends)
    advantages, returns = seat_advantages(transitions, values, gamma, gae_lambda)
    expected = np.zeros(movers.shape)
    for row in range(movers.shape[1]):
        for deal in np.split(np.arange(len(movers)), np.flatnonzero(ends[:, row]) + 1):
            for seat in range(players):
                moves = [step for step in deal if movers[step, row] == seat]
                if not moves:
                    continue
                until, value, advantage = deal[-1] + 1, 0, 0
                if not ends[deal[-1], row]:
                    until = moves.pop()
                    value = values[until, row]
                for step in reversed(moves):
                    error = rewards[step:until, row, seat].sum() + gamma * value - values[step, row]
                    expected[step, row] = advantage = error + gamma * gae_lambda * advantage
                    until, value = step, values[step, row]
    np.testing.assert_allclose(advantages, expected, atol=1e-3)
    np.testing.assert_allclose(returns, expected + values, atol=1e-3)


def test_a_seats_first_return_is_its_settlement_under_both_rewards():
    movers, settlements, ends = rollout("final")
    last = ends.argmax(axis=0)
    for reward in ("final", "dense"):
        _, returns = seat_advantages(seat_transitions(*rollout(reward)), 0 * movers, 1, 1)
        for row, seat in np.ndindex(movers.shape[1], 4):
            first = (movers[:, row] == seat).argmax()
            assert returns[first, row] == pytest.approx(settlements[last[row], row, seat])


def test_arrays_that_do_not_fit_are_refused():
    movers, rewards, ends = rollout(steps=5)
    with pytest.raises(ValueError, match=r"not \(5, 6\), \(5, 6\) and \(5, 6\)"):
        seat_transitions(movers, rewards[..., 0], ends)
    with pytest.raises(ValueError, match="from 0 to 3"):
        seat_transitions(movers - 1, rewards, ends)
    with pytest.raises(ValueError, match=r"values must be \(5, 6\)"):
        seat_advantages(seat_transitions(movers, rewards, ends), np.zeros((6, 6)))
