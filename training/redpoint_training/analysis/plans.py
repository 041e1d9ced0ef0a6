"""Who plays on for each seat when the judge tries a card.

As a rule, each opponent plays as the kind that it is in each world, and `expert`'s network plays
for the seat itself. The no-points bonus upsets that. Only the network goes for it by itself, and it
may misjudge it. So a seat that has no points yet gets a plan, which is either to play as usual or
to seek the bonus:

1. For each such opponent in turn, trial worlds are played out both ways. It seeks the bonus if its
   mean score is higher that way, given the plans of the opponents before it.
2. The seat's own plan is chosen likewise, for each card that it might play now.

A plan holds for all worlds, since a seat cannot know which one it is in. The trial worlds depend on
the position alone, so that hints, analyses and reviews all estimate the same values.

Players are listed as `play_cards` takes them: one for each usual kind of opponent, then the same
again seeking the bonus, and last the one for the seat itself.
"""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.bots import Counter
from redpoint_agents.expert import Expert, usual_opponent_model
from redpoint_agents.kernels.no_points import take_no_points
from redpoint_env import Card, Rules, View
from redpoint_env.game.chance import branches
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.reading.belief import Belief, Worlds
from redpoint_env.seats.reading.rollouts import finish, play_cards
from redpoint_training.results.statistics import Moments

NETWORK = as_player(Expert(worlds=0))
COUNTER = as_player(Counter())

_TRIAL_WORLDS = (128, 4096)  # The second batch is played only if the first leaves doubt.
_CLEAR_HALF_WIDTHS = 2  # A gain leaves no doubt at so many half-widths of its 95% interval.
_TRIAL_QUERIES = 512
_TRIAL_RNG_KEY = np.uint64(0)

Seats = tuple[int, ...]


class _BonusSeeker(CompiledAgent):
    """Takes no points for as long as it can, and then plays as another agent."""

    policy = staticmethod(take_no_points)

    def __init__(self, otherwise: CompiledAgent) -> None:
        policy_address, settings_address = otherwise.entry()[:2]
        super().__init__(np.array([policy_address, settings_address], np.int64))


@cache
def _seeking_bonus(player: Player) -> Player:
    """A compiled player, made to seek the bonus first."""
    # The cache also keeps the player alive, and with it the settings whose address is taken.
    return as_player(_BonusSeeker(player.agent))


def may_earn_bonus(view: View, seat: int) -> bool:
    """Whether the rules have the no-points bonus, and a seat has no points so far."""
    return view.rules.no_points_bonus and view.points[seat] == 0


def players_after(view: View, card: Card, is_quick: bool) -> list[Player]:
    """The list of players for the rollouts of a card, in worlds that are `with_plans`.

    If it `is_quick`, `counter` plays in place of the slower network.
    """
    usual = COUNTER if is_quick else NETWORK
    return [*_opponent_players(view.rules, is_quick), own_player(view, card, usual)]


def with_plans(view: View, worlds: Worlds) -> Worlds:
    """These worlds, with each opponent seeking the bonus if that pays."""
    return _with_seekers(view, worlds, bonus_seekers(view))


@lru_cache(maxsize=256)
def bonus_seekers(view: View) -> Seats:
    """The opponents who do better by seeking the bonus."""
    seekers: Seats = ()
    for seat in range(view.rules.players):
        is_candidate = seat != view.seat and may_earn_bonus(view, seat)
        if is_candidate and _opponent_should_seek(view, seat, seekers):
            seekers = (*seekers, seat)
    return seekers


@lru_cache(maxsize=1024)
def own_player(view: View, card: Card, usual: Player) -> Player:
    """Who plays on for the viewer after a card: the usual player, unless the bonus pays better."""
    if not may_earn_bonus(view, view.seat):
        return usual
    # The network's trials are slow, so they are held only where `counter` would seek the bonus.
    if usual is not COUNTER and own_player(view, card, COUNTER) is COUNTER:
        return usual
    opponents = _opponent_players(view.rules, is_quick=True)
    seeker = _seeking_bonus(usual)

    def gains_in(worlds: Worlds) -> NDArray[np.float64]:
        worlds = with_plans(view, worlds)
        seeking = play_cards(worlds, [card], [*opponents, seeker], _TRIAL_RNG_KEY)
        as_usual = play_cards(worlds, [card], [*opponents, usual], _TRIAL_RNG_KEY)
        return seeking[0] - as_usual[0]

    return seeker if _pays(view, gains_in) else usual


def _opponent_should_seek(view: View, seat: int, seekers: Seats) -> bool:
    """Whether an opponent scores more by seeking the bonus, given that these others seek it."""
    players = [*_opponent_players(view.rules, is_quick=True), COUNTER]

    def scores_in(worlds: Worlds, seeking: Seats) -> NDArray[np.float64]:
        seated = _with_seekers(view, worlds, seeking).seated
        seated[:, view.seat] = len(players) - 1
        rng_keys = branches(_TRIAL_RNG_KEY, 0, len(seated))
        return finish(worlds.games.copy(), seated, rng_keys, players)[:, seat]

    def gains_in(worlds: Worlds) -> NDArray[np.float64]:
        return scores_in(worlds, (*seekers, seat)) - scores_in(worlds, seekers)

    return _pays(view, gains_in)


def _opponent_players(rules: Rules, is_quick: bool) -> list[Player]:
    """A player of each usual kind, and then each of those seeking the bonus."""
    usual = usual_opponent_model(rules).players
    if is_quick:
        usual = [player if player.is_instant else COUNTER for player in usual]
    return [*usual, *map(_seeking_bonus, usual)]


def _with_seekers(view: View, worlds: Worlds, seekers: Seats) -> Worlds:
    """These worlds, with some seats moved to the half of the opponents' players that seeks."""
    usual_count = len(usual_opponent_model(view.rules).players)
    seated = worlds.seated.copy()
    seated[:, list(seekers)] += usual_count
    return worlds._replace(seated=seated)


def _pays(view: View, gains_in: Callable[[Worlds], NDArray[np.float64]]) -> bool:
    """Whether a change of plan gains on average, given what it gains in each of some worlds."""
    gains = Moments()
    for count in _TRIAL_WORLDS:
        by_world = gains_in(_trial_worlds(view, count))
        gains.add(by_world[:, None])
        gain = gains.estimate(0)
        if abs(gain.mean) >= _CLEAR_HALF_WIDTHS * gain.ci95:
            break
    return gain.mean > 0


@lru_cache(maxsize=4)
def _trial_worlds(view: View, count: int) -> Worlds:
    """A batch of trial worlds. Its size is also its RNG key, so that the batches differ."""
    return _trial_belief(view).worlds(rng_key=np.uint64(count), count=count)


@lru_cache(maxsize=4)
def _trial_belief(view: View) -> Belief:
    return Belief(usual_opponent_model(view.rules), view, _TRIAL_RNG_KEY, _TRIAL_QUERIES)
