"""Who plays on for each seat when the judge tries a card.

Each opponent plays as the kind that they are in each world, and the network for the seat itself.
Only the network goes for the no-points bonus by itself, and it may misjudge it. So a seat that has
no points yet is tried both ways, and plays the way that pays. The trials' worlds depend on the
position alone, so that hints, analyses and reviews all estimate the same values.
"""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from redpoint_agents.bots import Counter
from redpoint_agents.expert import Expert, usual_opponent_model
from redpoint_agents.kernels.no_points import take_no_points
from redpoint_env import Card, Rules, View
from redpoint_env.game.chance import branches
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.reading.belief import Belief, Worlds
from redpoint_env.seats.reading.search import finish, play_cards
from redpoint_training.results.statistics import Moments

NETWORK = as_player(Expert(0))
COUNTER = as_player(Counter())
_TRIAL_WORLDS = (128, 4096)  # The second only if the first leave doubt.
_TRIAL_ASKS = 512
_TRIAL_KEY = np.uint64(0)


class _NoPoints(CompiledAgent):
    """Goes for the bonus while it can, and then plays as another agent."""

    policy = staticmethod(take_no_points)

    def __init__(self, otherwise: CompiledAgent) -> None:
        super().__init__(np.array(otherwise.entry()[:2], np.int64))


@cache
def _going_for_it(player: Player) -> Player:
    return as_player(_NoPoints(player.agent))


def may_earn_bonus(view: View, seat: int) -> bool:
    return view.rules.no_points_bonus and not view.points[seat]


def players_after(view: View, card: Card, is_quick: bool) -> list[Player]:
    """Whom the seats of `planned` worlds stand for, and last the player for the viewer.

    If it `is_quick`, `counter` stands in for the slower network.
    """
    own = own_player(view, card, COUNTER if is_quick else NETWORK)
    return [*_opponents(view.rules, is_quick), own]


def planned(view: View, worlds: Worlds) -> Worlds:
    """These worlds, with each opponent going for the bonus if that pays."""
    return _with_seekers(view, worlds, bonus_seekers(view))


@lru_cache(maxsize=256)
def bonus_seekers(view: View) -> tuple[int, ...]:
    """The opponents who do better by going for the bonus."""
    seekers: tuple[int, ...] = ()
    for seat in range(view.rules.players):
        if seat != view.seat and may_earn_bonus(view, seat) and _should_seek(view, seekers, seat):
            seekers += (seat,)
    return seekers


@lru_cache(maxsize=1024)
def own_player(view: View, card: Card, usual: Player) -> Player:
    """Who plays on for the viewer after a card: the usual player, unless the bonus pays better."""
    if not may_earn_bonus(view, view.seat):
        return usual
    if usual is not COUNTER and own_player(view, card, COUNTER) is COUNTER:
        return usual  # Its trials are slow, so they are held only where `counter`'s show promise.
    opponents = _opponents(view.rules, is_quick=True)

    def gains(worlds: Worlds) -> np.ndarray:
        worlds = planned(view, worlds)
        seeking = play_cards(worlds, [card], [*opponents, _going_for_it(usual)], _TRIAL_KEY)
        return seeking[0] - play_cards(worlds, [card], [*opponents, usual], _TRIAL_KEY)[0]

    return _going_for_it(usual) if _pays(view, gains) else usual


def _opponents(rules: Rules, is_quick: bool) -> list[Player]:
    """A player of each usual kind, and then each of those going for the bonus."""
    kinds = usual_opponent_model(rules).players
    if is_quick:
        kinds = [player if player.is_instant else COUNTER for player in kinds]
    return [*kinds, *map(_going_for_it, kinds)]


def _with_seekers(view: View, worlds: Worlds, seekers: tuple[int, ...]) -> Worlds:
    seated = worlds.seated.copy()
    seated[:, list(seekers)] += len(usual_opponent_model(view.rules).players)
    return worlds._replace(seated=seated)


def _should_seek(view: View, seekers: tuple[int, ...], seat: int) -> bool:
    """Whether an opponent scores more by going for the bonus, as these others do."""
    players = [*_opponents(view.rules, is_quick=True), COUNTER]

    def scores(worlds: Worlds, seeking: tuple[int, ...]) -> np.ndarray:
        seated = _with_seekers(view, worlds, seeking).seated
        seated[:, view.seat] = len(players) - 1
        rng_keys = branches(_TRIAL_KEY, 0, len(seated))
        return finish(worlds.games.copy(), seated, rng_keys, players)[:, seat]

    return _pays(view, lambda worlds: scores(worlds, (*seekers, seat)) - scores(worlds, seekers))


def _pays(view: View, gains_in: Callable[[Worlds], np.ndarray]) -> bool:
    """Whether a change of plan gains on average, given what it gains in each of some worlds."""
    gains = Moments()
    for size in _TRIAL_WORLDS:
        gains.add(gains_in(_trial_worlds(view, size))[:, None])
        gain = gains.estimate(0)
        if abs(gain.mean) >= 2 * gain.ci95:
            break
    return gain.mean > 0


@lru_cache(maxsize=4)
def _trial_worlds(view: View, size: int) -> Worlds:
    return _trial_belief(view).worlds(np.uint64(size), size)


@lru_cache(maxsize=4)
def _trial_belief(view: View) -> Belief:
    return Belief(usual_opponent_model(view.rules), view, _TRIAL_KEY, _TRIAL_ASKS)
