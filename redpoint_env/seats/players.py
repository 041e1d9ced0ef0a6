"""`Player`: an agent of any kind, as the rest of the project knows it.

Each kind is adapted here. Only `running.py` and `workload.py` ask which kind a player is.

The adapter also owns the agent's memory. There is one for each seat of each row, and before it is
asked, it is shown whichever of that seat's earlier positions it has missed. So it may join in
mid-deal, and a move may be undone under it.
"""

import copy
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any, NamedTuple, Self

import numpy as np

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import games as kernels
from redpoint_env.core.loops import memory, single
from redpoint_env.core.loops.seated import ask_rows, draw_uniforms
from redpoint_env.core.policies.signature import POLICY
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS
from redpoint_env.core.rules.state import DEAL, NOBODY
from redpoint_env.game.cards import Card, card_number
from redpoint_env.game.chance import branch
from redpoint_env.game.deal import Game, View, view_of
from redpoint_env.game.facts import card_refusal
from redpoint_env.game.games import Games
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import Agent, AgentError, AgentLike, CompiledAgent, name_of
from redpoint_env.seats.baselines import Random
from redpoint_env.seats.batch_agent import BatchAgent, LogitAgent
from redpoint_env.seats.labels import label
from redpoint_env.seats.lookup import find_agent, shown_name, source_of
from redpoint_env.seats.supervision import clock
from redpoint_env.seats.supervision.generators import Generator, copy_with_generators, generators_of
from redpoint_env.util.seeding import reseed
from redpoint_env.util.threads import in_slices
from redpoint_env.util.users_code import origin, users_lines

_BOT_STREAMS = 1000  # Clear of the streams of compiled policies, which count decisions.
_FAILURES = (Exception, SystemExit)  # A bot that calls exit() must not end a run in silence.
_RULES_OF_THUMB = ("random", "greedy", "counter")
_NO_VALUES = np.empty((0, DECK_SIZE), np.float32)
_next_position, _note_shown = Shortcut(memory.next_position), Shortcut(memory.note_shown)
_legal = Shortcut(single.legal)


class Noise(NamedTuple):
    """The ways in which an agent plays other cards than its best."""

    epsilon: float = 0  # The chance that it plays any legal card.
    temperature: float = 0  # Above 0, it draws its card by the softmax of its values over this.


class Player(ABC):
    """Chooses and values cards in many deals. It comes from `as_player`.

    It is asked about some `rows` of `games`, by default all, which must be unfinished. `rng_keys`
    has the key of its chance for each row of `games`; by default, one that lasts as long as the
    deal. Rows that are a multiple of `copies` apart share their memories, one deal after another.

    Attributes:
        name: What its user called it.
        typed: The name or the path that it was made from, or None for an object.
        source: What that stood for, as text that means the same in any folder.
        cheats: Whether it sees hidden cards, or was caught knowing them.
        learned_rules: The rules that it learned under, if it knows them.
    """

    is_compiled = False  # It can move inside the compiled loop, on any thread.
    is_batched = False  # It is Python, and asked about all its rows in one call.
    is_plain = False  # It is Python, asked a row at a time, with a copy for each.

    is_instant = False  # Its move costs no more than the rules do.
    is_trusted = False  # It is known to keep nothing, and to see only what it is handed.
    skips_forced_moves = False  # It spends no time where there is only one legal card.
    has_shared_copies = False  # Its copies can share what they see, through a class or a global.
    sees_the_end = False  # It has `finish(view)`.

    def __init__(self, agent: Any, copies: int | None = None, is_seeded: bool = False) -> None:
        self.agent = agent
        self.name = name_of(agent)
        self.typed: str | None = None
        self.source: str | None = None
        self.cheats = bool(getattr(agent, "cheats", False))
        self.searches = bool(getattr(agent, "searches", False))
        self.draws = not self.is_compiled and getattr(agent, "draws", True) is not False
        self.has_values = callable(getattr(agent, "values", None))
        self.learned_rules: Rules | None = getattr(agent, "learned_rules", None)
        self._copies = copies
        self._memories = np.zeros(0, memory.MEMORY)

    @property
    def label(self) -> str:
        """Its name as it is shown, with a mark if it cheats."""
        return label(self.name, self.cheats)

    @property
    def identity(self) -> str | int:
        """Equal for the players of one agent, whatever they are called."""
        return self.source or id(self.agent)

    def check_rules(self, rules: Rules) -> None:
        """Let the agent refuse, or warn about, the rules that it is to play."""
        if hasattr(self.agent, "check_rules"):
            self.agent.check_rules(rules)

    def fresh(self, copies: int | None = None, is_seeded: bool = False) -> "Player":
        """A player of the same agent that has seen nothing, whatever this one has.

        A bot's own generators are seeded in each copy of it, unless it `is_seeded` by `running`.
        """
        player = self._anew(copies, is_seeded)
        player.name = self.name
        player.typed = self.typed
        player.source = self.source
        player.cheats = self.cheats
        return player

    def _anew(self, copies: int | None, is_seeded: bool) -> "Player":
        return type(self)(self.agent, copies, is_seeded)

    def renamed(self, name: str) -> Self:
        """This player under another name."""
        player = copy.copy(self)
        player.name = name
        return player

    def marked_as_cheating(self) -> Self:
        """This player, with the mark of one that knows hidden cards."""
        player = copy.copy(self)
        player.cheats = True
        return player

    def generators(self) -> list[Generator]:
        """Those that a seed must reach for it, besides the global ones."""
        return generators_of(self.agent)

    def policy(self) -> tuple[Any, ...]:
        """As a POLICY record, good in this process. Without an address, Python plays for it."""
        return 0, 0, 0.0, False, False

    def noise(self) -> Noise:
        """How it strays from its best card, as far as that is known."""
        return Noise()

    def warm_up(self, games: Games) -> None:  # noqa: B027
        """Load whatever code its first move would, so that the move can be timed."""

    def finish(self, games: Games, row: int, seat: int) -> None:  # noqa: B027
        """Show it the end of a game in which it played a seat."""

    def choose(
        self, games: Games, rng_keys: Any = None, rows: Any = None, threads: int = 1
    ) -> np.ndarray:
        """A legal card for each row, or an `AgentError`."""
        return self._choose(games, *_usual(games, rng_keys, rows), threads)

    def values(
        self, games: Games, rng_keys: Any = None, rows: Any = None, threads: int = 1
    ) -> np.ndarray:
        """By row and card, as float32; -inf for a card that is not legal, or not valued."""
        return self._rate(games, *_usual(games, rng_keys, rows), threads)[1]

    def card_values(self, game: Game) -> dict[Card, float]:
        """Its value of each legal card that it values, in one game."""
        values = self.values(Games.of(game.rules, game.raw))[0].tolist()
        return {card: values[card] for card in game.legal_actions() if values[card] != -np.inf}

    def choose_and_value(
        self, games: Games, rng_keys: Any = None, rows: Any = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Both, at the cost of one where the agent gives them together."""
        cards, values = self._rate(games, *_usual(games, rng_keys, rows), 1)
        return self.choose(games, rng_keys, rows) if cards is None else cards, values

    def _rate(self, games: Games, rng_keys: Any, rows: Any, threads: int) -> tuple[Any, np.ndarray]:
        if not self.has_values:
            raise TypeError(f"{self.name} has no values(view); name one that has")
        values = np.full((len(rows), DECK_SIZE), -np.inf, np.float32)
        return self._value(games, rng_keys, rows, threads, values), values

    @abstractmethod
    def _choose(self, games: Games, rng_keys: Any, rows: Any, threads: int) -> np.ndarray: ...

    @abstractmethod
    def _value(
        self, games: Games, rng_keys: Any, rows: Any, threads: int, values: np.ndarray
    ) -> Any:
        """Fill in `values`; and return the cards too, if they came with them."""

    def _places(self, games: Games) -> int:
        """How many rows have memories of their own, for which this makes room."""
        places = self._copies or len(games.raw)
        if (more := places * MAX_PLAYERS - len(self._memories)) > 0:
            self._memories = np.concatenate([self._memories, np.zeros(more, memory.MEMORY)])
        return places

    def _ask(
        self, games: Games, row: int, call: Callable[..., Any], *arguments: Any, seat: int = NOBODY
    ) -> Any:
        """Every call of a user's code goes through here. By default it is about the mover."""
        try:
            if clock.in_use is None:
                return call(*arguments)
            return clock.in_use.timed(games.raw, row, seat, call, arguments)
        except clock.TooSlowError as error:
            fault = f"{self.name} {error}"
            raise self._blame(fault, games, row, _definition(call), seat) from None
        except _FAILURES as error:
            fault = f"{self.name} raised {type(error).__name__}: {error}"
            raise self._blame(fault, games, row, origin(error), seat) from error

    def _blame(
        self, fault: object, games: Games, row: int, lines: Sequence[str], seat: int = NOBODY
    ) -> AgentError:
        view = view_of(games.rules, games.raw, int(row), seat)
        return AgentError(str(fault), self.name, int(row), view, lines)


class _Compiled(Player):
    """It keeps nothing from move to move."""

    is_compiled = True
    is_trusted = True
    skips_forced_moves = True

    def __init__(self, agent: Any, copies: int | None = None, is_seeded: bool = False) -> None:
        super().__init__(agent, copies)
        self.is_instant = type(agent).name in _RULES_OF_THUMB

    def policy(self) -> tuple[Any, ...]:
        return self.agent.entry()

    def noise(self) -> Noise:
        if isinstance(self.agent, Random):
            return Noise(epsilon=1)
        return Noise(self.agent.epsilon, getattr(self.agent, "temperature", 0))

    def warm_up(self, games: Games) -> None:
        self.choose(games, rows=[])

    def _choose(self, games: Games, rng_keys: Any, rows: Any, threads: int) -> np.ndarray:
        return self._value(games, rng_keys, rows, threads, _NO_VALUES)

    def _value(
        self, games: Games, rng_keys: Any, rows: Any, threads: int, values: np.ndarray
    ) -> Any:
        policies, cards = np.array([self.policy()], POLICY), np.empty(len(rows), np.int64)

        def ask(start: int, stop: int) -> None:
            part = slice(start, stop)
            ask_rows(policies, games.raw, rng_keys, rows[part], cards[part], values[part])

        in_slices(ask, len(rows), threads)
        return cards


class _Bot(Player):
    """Any object with `act(view)`. Its memory is a copy of it, which lasts from deal to deal."""

    is_plain = True
    has_shared_copies = True

    def __init__(self, agent: Any, copies: int | None = None, is_seeded: bool = False) -> None:
        super().__init__(agent, copies)
        self._is_seeded = is_seeded
        self._bots: dict[int, Any] = {}
        self._earlier = np.empty(1, DEAL)
        self._sees_all = self.cheats and isinstance(agent, CompiledAgent)
        self._remembers = getattr(agent, "remembers", True)
        self.sees_the_end = callable(getattr(agent, "finish", None))
        self._in_mid_game: set[int] = set()  # The slots of copies that have moved since an end.

    def generators(self) -> list[Generator]:
        if not self._is_seeded:
            return super().generators()
        _, copied = copy_with_generators(self.agent)
        return [original for original, _ in copied] + super().generators()

    def finish(self, games: Games, row: int, seat: int) -> None:
        slot = self._slot(games, row, seat)
        if self.sees_the_end and slot in self._in_mid_game:
            self._in_mid_game.remove(slot)
            end = self._seen(games, row, view_of(games.rules, games.raw, row, seat))
            self._ask(games, row, self._bots[slot].finish, end, seat=seat)

    def _slot(self, games: Games, row: int, seat: int) -> int:
        return row % self._places(games) * MAX_PLAYERS + seat

    def _choose(self, games: Games, rng_keys: Any, rows: Any, threads: int) -> np.ndarray:
        cards = []
        for row in rows.tolist():
            slot, view = self._caught_up(games, rng_keys, row)
            named = self._ask(games, row, self._bots[slot].act, self._seen(games, row, view))
            try:
                card = card_number(named)
            except (ValueError, TypeError):
                card = DECK_SIZE
            if not _legal.call(view.raw, view.player) >> card & 1:
                fault = card_refusal(view, named, f"{self.name} chose badly: ")
                raise self._blame(fault, games, row, _definition(self._bots[slot].act))
            _note_shown.call(self._memories, slot)
            self._in_mid_game.add(slot)
            cards.append(card)
        return np.array(cards, np.int64)

    def _value(
        self, games: Games, rng_keys: Any, rows: Any, threads: int, values: np.ndarray
    ) -> None:
        for index, row in enumerate(rows.tolist()):
            slot, view = self._caught_up(games, rng_keys, row)
            valued = self._ask(
                games, row, _values_of, self._bots[slot], self._seen(games, row, view)
            )
            for card in valued.keys() & view.legal_actions:
                values[index, card] = valued[card]

    def _caught_up(self, games: Games, rng_keys: Any, row: int) -> tuple[int, View]:
        """Bring the mover's copy up to a row's position; return its slot and its view."""
        view = view_of(games.rules, games.raw, row)
        seat = view.player
        slot = self._slot(games, row, seat)
        while True:
            found = _next_position.call(
                games.raw, rng_keys, row, self._memories, slot, self._earlier
            )
            if found & memory.AFRESH:
                key = int(branch(rng_keys[row], _BOT_STREAMS + seat))
                can_forget = hasattr(self.agent, "reset") or not found & memory.AGAIN
                if slot not in self._bots or (self._remembers and not can_forget):
                    is_seeded = self._is_seeded and slot not in self._bots
                    self._bots[slot] = _own_copy(self.agent, None if is_seeded else key)
                if hasattr(bot := self._bots[slot], "reset"):
                    self._ask(games, row, bot.reset, np.random.default_rng(key))
            if not found & memory.EARLIER:
                return slot, view
            if self._remembers:
                past = Games.of(games.rules, self._earlier)
                self._ask(games, row, self._bots[slot].act, self._seen(past, 0, past[0].view()))
            _note_shown.call(self._memories, slot)

    def _seen(self, games: Games, row: int, view: View) -> View | Game:
        return games[row] if self._sees_all else view

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)  # The agent itself is never played, so it can be shared.
        own = {name: value for name, value in vars(self).items() if name != "agent"}
        vars(twin).update(copy.deepcopy(own, memo))
        return twin


class _Batch(Player):
    """A `BatchAgent`. All seats share its network, and its memory is its state, if it has one."""

    is_batched = True

    def __init__(self, agent: Any, copies: int | None = None, is_seeded: bool = False) -> None:
        super().__init__(agent)  # All its rows are under way at once.
        self._states: list[np.ndarray] = agent.fresh_states(0)

    def generators(self) -> list[Generator]:
        return generators_of(self.agent) + generators_of(self.agent.function)

    def noise(self) -> Noise:
        return Noise(temperature=getattr(self.agent, "temperature", 0) if self.has_values else 0)

    def _anew(self, copies: int | None, is_seeded: bool) -> Player:
        try:
            return _Batch(_own_copy(self.agent))
        except TypeError:  # Torch cannot copy a network in training.
            return _Batch(self.agent)

    def _choose(self, games: Games, rng_keys: Any, rows: Any, threads: int) -> np.ndarray:
        layout, asked = self.agent.layout_for(games.rules), games[rows]
        actions = self._answers(self.agent.choose, games, rng_keys, rows, asked, keeps=True)
        cards = layout.encoder.cards(asked, actions)
        if (bad := kernels.first_refused(asked.raw, cards)) != kernels.NO_ROW:
            fault = layout.encoder.refusal(asked[bad], actions[bad], f"{self.name} chose badly: ")
            raise self._blame(fault, games, rows[bad], _definition(self.agent.function))
        return cards

    def _value(
        self, games: Games, rng_keys: Any, rows: Any, threads: int, values: np.ndarray
    ) -> None:
        if isinstance(self.agent, LogitAgent):
            layout, asked = self.agent.layout_for(games.rules), games[rows]
            logits = self._answers(
                self.agent.rate_actions, games, rng_keys, rows, asked, keeps=False
            )
            values[:] = layout.encoder.by_card(asked, logits)
        else:
            values[:] = _Bot(self.agent, 1).values(games, rng_keys, rows)

    def _answers(
        self, call: Any, games: Games, rng_keys: Any, rows: Any, asked: Games, keeps: bool
    ) -> np.ndarray:
        """What `call` gives in each row. Unless it `keeps` them, the states stay as before it."""
        layout, tickets, slots = self.agent.layout_for(games.rules), np.empty(len(rows)), rows
        draw_uniforms(asked.raw, rng_keys[rows], tickets)
        if self._states:
            slots = rows * MAX_PLAYERS + asked.player
            self._catch_up(games, rng_keys, rows, slots)
        given = *layout.observe(asked.raw), [part[slots] for part in self._states], tickets
        answers, states = self._ask(games, rows[0], call, *given)
        if keeps and self._states:
            self._keep(slots, states)
        return answers

    def _catch_up(self, games: Games, rng_keys: Any, rows: np.ndarray, slots: np.ndarray) -> None:
        layout, size = self.agent.layout_for(games.rules), self._places(games) * MAX_PLAYERS
        if len(self._states[0]) < size:
            self._states, self._memories[:] = self.agent.fresh_states(size), 0
        while True:
            positions, found = np.empty(len(rows), DEAL), np.empty_like(rows)
            memory.next_positions(
                games.raw, rng_keys, rows, self._memories, slots, positions, found
            )
            for part, fresh in zip(self._states, self.agent.fresh_states(1), strict=True):
                part[slots[found & memory.AFRESH != 0]] = fresh
            if not (behind := found & memory.EARLIER != 0).any():
                return
            rows, slots = rows[behind], slots[behind]
            given = *layout.observe(positions[behind]), [part[slots] for part in self._states]
            self._keep(slots, self._ask(games, rows[0], self.agent.choose, *given)[1])

    def _keep(self, slots: np.ndarray, states: list[np.ndarray]) -> None:
        for place, (kept, state) in enumerate(zip(self._states, states, strict=True)):
            self._states[place] = kept.astype(np.result_type(kept, state), copy=False)
            self._states[place][slots] = state
        self._memories["shown"][slots] = self._memories["next"][slots]


def as_player(
    agent: AgentLike | Player, copies: int | None = None, *, source: str | None = None
) -> Player:
    """A player of an agent, of its class, or of whatever names one.

    With a `source`, a name is not looked up again, but stands for that.
    """
    if isinstance(agent, Player):
        return agent
    if not isinstance(agent, str | os.PathLike):
        name = agent.__name__ if isinstance(agent, type) else name_of(agent)
        return _adapted(find_agent(agent, name), copies)
    meaning = source or source_of(agent)
    player = _adapted(find_agent(source or agent, shown_name(agent)), copies)
    player.name = shown_name(agent)
    player.typed = os.fspath(agent)
    player.source = meaning
    return player


def _adapted(agent: Agent, copies: int | None) -> Player:
    if isinstance(agent, CompiledAgent) and type(agent).act is CompiledAgent.act:
        return _Compiled(agent)
    if isinstance(agent, BatchAgent):
        return _Batch(agent)
    return _Bot(agent, copies)


def asked_in(frame: FrameType) -> Player | None:
    """If this frame of a stack is one call of a user's agent, its player."""
    is_call = frame.f_globals is globals() and frame.f_code.co_name == "_ask"
    return frame.f_locals["self"] if is_call else None


def _own_copy(agent: Agent, key: int | None = None) -> Agent:
    """A copy of an agent. `key` seeds its generators, or else all copies would draw alike."""
    twin, generators = copy_with_generators(agent)
    if key is not None:
        for stream, (_, generator) in enumerate(generators):
            reseed(generator, key, stream)
    return twin


def _definition(function: Callable[..., Any]) -> list[str]:
    """Where a user's function begins, for a fault that no one line of it raised."""
    code = getattr(function, "__code__", None)
    if code is None:
        return []
    file = function.__globals__.get("__file__") or code.co_filename
    return users_lines([(code.co_name, file, code.co_firstlineno)])


def _usual(games: Games, rng_keys: Any, rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """The default rng_keys draw on no stream, so asking changes nothing."""
    rng_keys = ~games.raw["rng"] if rng_keys is None else np.ascontiguousarray(rng_keys, np.uint64)
    return rng_keys, np.arange(len(games)) if rows is None else np.asarray(rows, np.int64)


def _values_of(bot: Any, seen: View | Game) -> dict[Card, float]:
    return {Card(card): float(value) for card, value in bot.values(seen).items()}
