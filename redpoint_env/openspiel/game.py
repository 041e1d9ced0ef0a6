"""The OpenSpiel game, its states and its observer."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pyspiel

from redpoint_env.core.loops.replaying import MAX_DECISIONS
from redpoint_env.core.rules.cards import DECK_POINTS
from redpoint_env.core.rules.state import OPENING_TABLE
from redpoint_env.game.cards import DECK, DECK_SIZE, symbols
from redpoint_env.game.deal import Game, View
from redpoint_env.game.facts import seat_name
from redpoint_env.game.layout import layout_for
from redpoint_env.game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, as_rules, scoring_aces
from redpoint_env.openspiel.nodes import Node, Outcomes, path_to
from redpoint_env.position import format_position
from redpoint_env.util.checks import shown

NAME = "python_redpoint"
_CHANCE_NODES = DECK_SIZE + 2  # The leader, each card, and the peeked card again.


def game_type(name: str, parameters: dict[str, Any]) -> Any:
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
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        self.rules = rules = as_rules(params)
        most = int(DECK_POINTS[scoring_aces(rules)]) + rules.players * rules.red_five_payment
        info = pyspiel.GameInfo(
            num_distinct_actions=DECK_SIZE,
            max_chance_outcomes=DECK_SIZE,
            num_players=rules.players,
            min_utility=-float(most),
            max_utility=float(most),
            utility_sum=0.0,
            max_game_length=MAX_DECISIONS + _CHANCE_NODES,  # Shimmy counts both.
        )
        super().__init__(_TYPE, info, params or {})

    def new_initial_state(self) -> "RedPointState":
        return RedPointState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _CHANCE_NODES

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        is_own = kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not is_own:
            raise ValueError(f"{NAME} observes all that one seat knows, and takes no parameters")
        return _Observer(self.rules, kind.perfect_recall)

    def __reduce__(self) -> tuple[Any, ...]:
        return RedPointGame, (self.get_parameters(),)


class RedPointState(pyspiel.State):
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
        return game.scores if game and game.is_over else [0.0] * self.node.rules.players

    def chance_outcomes(self) -> Outcomes:
        return self.node.outcomes() if self.node.is_chance else []

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "RedPointState":
        """A state drawn from those that a seat cannot tell from this one."""
        view, chosen = self.view(player), self.node.chosen
        rng = np.random.default_rng(int(sampler() * (1 << 53)))
        world = view.sample(rng)
        while chosen is not None and chosen not in world.legal_actions():
            world = view.sample(rng)
        state = _reached(self.get_game(), path_to(world), world.known_from)
        if chosen is not None:
            state.apply_action(chosen)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return list(map(int, self.node.game.legal_actions())) if self.node.game else []

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        is_leader = player < 0 and self.node.game is None and not self.node.dealt
        return f"{seat_name(action)} leads" if is_leader else DECK[action].name

    def __str__(self) -> str:
        if self.node.game is None:
            return f"Dealing: {' '.join(map(str, self.node.dealt))}"
        return f"{self.node.game}{_awaited(self.node)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reached, (self.get_game(), self.history(), (self.node.game or self.node).known_from)


def _awaited(node: Node) -> str:
    return "" if node.chosen is None else f" / {DECK[node.chosen]} chosen, and a flip is due"


class _Observer:
    """The tensor is the `cards` encoding, scaled to 1. Until the cards are dealt it is zero."""

    def __init__(self, rules: Rules, recalls: bool) -> None:
        self._layout, self._recalls = layout_for(rules.players, history=recalls), recalls
        self.tensor = np.zeros(self._layout.size, np.float32)
        self.dict = {name: self.tensor[part] for name, part in self._layout.slices.items()}

    def set_from(self, state: RedPointState, player: int) -> None:
        game = state.node.game
        seen = 0 if game is None else self._layout.observe_one(game.raw, player)[0]
        np.divide(seen, self._layout.limits[2], out=self.tensor)

    def string_from(self, state: RedPointState, player: int) -> str:
        node = state.node
        if node.game is not None:
            text = (format_position if self._recalls else str)(node.game.view(player))
            return text + _awaited(node)
        hand, table = sorted(node.dealt_to(player)), sorted(node.dealt[1 : 1 + OPENING_TABLE])
        leader = f" / leader {node.dealt[0]}" if node.dealt else ""
        cards = f"hand {symbols(hand)} / start {symbols(table)}"
        return f"dealing, step {len(node.dealt)} / seat {player}{leader} / {cards}"


def _reached(spiel: RedPointGame, path: Iterable[int], known_from: int) -> RedPointState:
    state = spiel.new_initial_state()
    state.node = Node(spiel.rules, known_from=known_from)
    for action in path:
        state.apply_action(action)
    return state


def state_of(game: Game) -> Any:
    """The OpenSpiel state of a game, with its whole history. Later flips are left to chance.

    Args:
        game: A `Game`, such as a record's.

    >>> state_of(Game(seed=0)).legal_actions() == Game(seed=0).legal_actions()
    True
    """
    if not isinstance(game, Game):
        raise TypeError(f"a state is made of a Game, such as view.sample(), not {shown(game)}")
    return _reached(RedPointGame(asdict(game.rules)), path_to(game), game.known_from)


def _holding_the_interpreter(step: Callable[[Any, Any], int]) -> Callable[[Any, Any], int]:
    """The `step` of a C++ search lets go of the interpreter, and crashes in a state of Python's."""

    def safe_step(bot: Any, state: Any) -> int:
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
    _search.step = _holding_the_interpreter(_search.step)
