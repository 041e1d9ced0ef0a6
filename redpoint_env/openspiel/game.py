"""The OpenSpiel game `python_redpoint`, and its states.

These classes only answer OpenSpiel's interface. A state holds a `Node`, which knows the tree.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pyspiel

from redpoint_env.core.loops.replaying import MAX_DECISIONS
from redpoint_env.core.rules.cards import DECK_POINTS
from redpoint_env.game.cards import DECK, DECK_SIZE
from redpoint_env.game.deal import Game, View
from redpoint_env.game.facts import seat_name
from redpoint_env.game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, as_rules, scoring_aces
from redpoint_env.openspiel.nodes import Node, Outcomes, path_to
from redpoint_env.openspiel.observer import Observer, describe_chosen
from redpoint_env.util.checks import shown

NAME = "python_redpoint"
_CHANCE_NODES = DECK_SIZE + 2  # The leader, each card, and the peeked card again.
_FLOAT_BITS = 53  # How many random bits a float from 0 to 1 holds.


def game_type(name: str, parameters: dict[str, Any]) -> pyspiel.GameType:
    """OpenSpiel's description of a game of ours, with the default of each parameter."""
    return pyspiel.GameType(
        short_name=name,
        long_name="Pick Red Points",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=MAX_PLAYERS,
        min_num_players=MIN_PLAYERS,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=parameters,
    )


_TYPE = game_type(NAME, asdict(Rules()))


class RedPointGame(pyspiel.Game):
    """The game. Its parameters are the fields of `Rules`."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        rules = as_rules(params)
        self.rules = rules
        deck_points = int(DECK_POINTS[scoring_aces(rules)])
        score_bound = float(deck_points + rules.players * rules.red_five_payment)
        info = pyspiel.GameInfo(
            num_distinct_actions=DECK_SIZE,
            max_chance_outcomes=DECK_SIZE,
            num_players=rules.players,
            min_utility=-score_bound,
            max_utility=score_bound,
            utility_sum=0.0,
            max_game_length=MAX_DECISIONS + _CHANCE_NODES,  # Shimmy counts both.
        )
        super().__init__(_TYPE, info, params or {})

    def new_initial_state(self) -> "RedPointState":
        return RedPointState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _CHANCE_NODES

    def make_py_observer(
        self, iig_obs_type: pyspiel.IIGObservationType | None = None, params: object = None
    ) -> Observer:
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        sees_own_cards = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not (kind.public_info and sees_own_cards):
            raise ValueError(f"{NAME} observes all that one seat knows, and takes no parameters")
        return Observer(self.rules, kind.perfect_recall)

    def __reduce__(self) -> tuple[object, ...]:
        return RedPointGame, (self.get_parameters(),)


class RedPointState(pyspiel.State):
    """A state of the game. An action is a card, except that chance's first is the leader's seat."""

    def __init__(self, game: RedPointGame) -> None:
        super().__init__(game)
        self.node = Node(game.rules)

    def view(self, player: int | None = None) -> View:
        """What a seat knows, by default the mover. While a flip is due, it is before the play."""
        if self.node.game is None:
            raise ValueError("there is no view until the cards are dealt")
        return self.node.game.view(player)

    def current_player(self) -> int:
        game = self.node.game
        if game is None or self.node.chosen is not None:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if game.is_over else game.player

    def is_terminal(self) -> bool:
        return self.node.game is not None and self.node.game.is_over

    def returns(self) -> list[float]:
        game = self.node.game
        if game is not None and game.is_over:
            return game.scores
        return [0.0] * self.node.rules.players

    def chance_outcomes(self) -> Outcomes:
        return self.node.outcomes() if self.node.is_chance else []

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "RedPointState":
        """A state drawn from those that a seat cannot tell from this one."""
        view = self.view(player)
        chosen = self.node.chosen
        rng = np.random.default_rng(int(sampler() * (1 << _FLOAT_BITS)))
        world = view.sample(rng)
        # The view is from before a chosen action, but every seat has seen that action.
        while chosen is not None and chosen not in world.legal_actions():
            world = view.sample(rng)
        state = _reached(self.get_game(), path_to(world), world.known_from)
        if chosen is not None:
            state.apply_action(chosen)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        if self.node.game is None:
            return []
        return [int(card) for card in self.node.game.legal_actions()]

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        is_chance = player < 0
        if is_chance and self.node.game is None and self.node.leader is None:
            return f"{seat_name(action)} leads"
        return DECK[action].name

    def __str__(self) -> str:
        node = self.node
        if node.game is not None:
            return f"{node.game}{describe_chosen(node)}"
        outcomes = () if node.leader is None else (node.leader, *node.dealt)
        return f"Dealing: {' '.join(map(str, outcomes))}"

    def __reduce__(self) -> tuple[object, ...]:
        node = self.node
        known_from = node.known_from if node.game is None else node.game.known_from
        return _reached, (self.get_game(), self.history(), known_from)


def _reached(spiel_game: RedPointGame, path: Iterable[int], known_from: int) -> RedPointState:
    """The state that a path leads to from the root. Pickled states name this function."""
    state = spiel_game.new_initial_state()
    state.node = Node(spiel_game.rules, known_from=known_from)
    for action in path:
        state.apply_action(action)
    return state


def state_of(game: Game) -> pyspiel.State:
    """The OpenSpiel state of a game, with its whole history. Later flips are left to chance.

    Args:
        game: A `Game`, such as a record's.

    >>> state_of(Game(seed=0)).legal_actions() == Game(seed=0).legal_actions()
    True
    """
    if not isinstance(game, Game):
        raise TypeError(f"a state is made of a Game, such as view.sample(), not {shown(game)}")
    return _reached(RedPointGame(asdict(game.rules)), path_to(game), game.known_from)


Step = Callable[[pyspiel.Bot, pyspiel.State], int]


def _keeping_the_gil(step: Step) -> Step:
    """The `step` of one of OpenSpiel's C++ searches, made safe for our states.

    Their own `step` releases the GIL, and then crashes when it calls a state that is written in
    Python. That of their base class keeps the GIL. Other games' states get the original.
    """

    def safe_step(bot: pyspiel.Bot, state: pyspiel.State) -> int:
        if not isinstance(state, RedPointState):
            return step(bot, state)
        if isinstance(bot, pyspiel.ISMCTSBot):
            raise TypeError(
                "OpenSpiel's C++ ISMCTS cannot redraw the hidden cards of a game in Python; use "
                "open_spiel.python.algorithms.ismcts"
            )
        return pyspiel.Bot.step(bot, state)

    return safe_step


pyspiel.register_game(_TYPE, RedPointGame)
for _search in (pyspiel.ISMCTSBot, pyspiel.MCTSBot):
    _search.step = _keeping_the_gil(_search.step)
