"""What the person is shown. It is handed their View alone, so it cannot give a card away."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

from redpoint_env import Card, View
from redpoint_env.game.cards import DECK, SUIT_LETTERS, SUIT_SYMBOLS, symbols
from redpoint_env.game.rules import TURNS
from redpoint_training.results.reports import table
from redpoint_training.table.hints import Hint
from redpoint_training.table.labels import labels_of
from redpoint_training.table.telling import Told, account_of, doing, plain, signed, told_moves
from redpoint_training.table.terminal.answers import listed

_RED_CARD = re.compile(r"(?:10|[2-9AJQK])[♥♦]")


class Screen:
    def __init__(self, words: Callable[..., str]) -> None:
        self.words = words
        is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colours = sys.stdout.isatty() and not is_plain
        # Big5 and Windows' Western code page have no suits.
        has_suits = SUIT_SYMBOLS.encode(sys.stdout.encoding or "utf-8", errors="ignore")
        self._suits = {} if has_suits else str.maketrans(SUIT_SYMBOLS, SUIT_LETTERS)
        self._names: list[str] = []
        self._told = 0  # How many moves of this deal have been shown.

    def show(self, text: str = "") -> None:
        if self._colours:
            text = _RED_CARD.sub("\x1b[91m\\g<0>\x1b[0m", text)
        print(text.translate(self._suits))

    def say(self, key: str, *blanks: object) -> None:
        self.show(self.words(key, *blanks))

    def say_listed(self, key: str, items: Iterable[str], *blanks: object) -> None:
        self.say("labelled", self.words(key, *blanks), self.words("and").join(items))

    def help(self, view: View) -> None:
        aces = [f"{c.symbol} {view.worth(c)}" for c in DECK if view.worth(c) and not c.is_red]
        for key in ("helpMatch", f"rule={view.rules.capture}", "helpRed"):
            self.say(key)
        self.say("helpAces" if aces else "helpNoAces", self.words("and").join(aces))
        self.say("commands")

    def opening(
        self, number: int, names: Sequence[str], draw: Iterable[Mapping[int, Card]], view: View
    ) -> None:
        words, labels, self._told = self.words, labels_of(names), 0
        self._names = [words(nick) if nick else name for name, nick in labels]
        full = [words("alias", words(nick), name) if nick else name for name, nick in labels]
        self._names[view.seat] = full[view.seat] = words("you")
        self.show(f"\n=== {words('deal', number)} ===")
        for tie, drawn in enumerate(draw):
            cards = (f"{self._names[seat]} {card.symbol}" for seat, card in drawn.items())
            self.say_listed("drawAgain" if tie else "draw", cards)
        self.say_listed("order", (full[seat] for seat in _in_order(view)))
        if view.peek is not None:
            self.say("peeks", view.peek.symbol)
        self.say_listed("opening", [symbols(view.table)])
        if view.leader != view.seat:
            self.show()

    def moves(self, view: View) -> None:
        """The turns that have ended since the last call, a line for each."""
        moves = told_moves(view)[: 2 * view.turn]
        for first in range(self._told, len(moves), 2):
            text = self.words("semicolon").join(map(self._move, moves[first : first + 2]))
            rows = [(self._names[moves[first].seat], text), *((n, "") for n in self._names)]
            self.show("  " + table(rows, "<<").splitlines()[0])
        self._told = len(moves)

    def _move(self, move: Told) -> str:
        verb = "flip" if move.flipped else "decline" if move.declines else "play"
        text = self.words(verb, move.card.symbol)
        if move.captured:
            text = self.words("took", text, symbols(move.captured), move.points)
        return text + (self.words("comma") + self.words("five")) * move.five

    def question(self, view: View) -> None:
        """The position, and the numbered list of the legal cards."""
        if view.pending is None:
            self._position(view)
        elif view.history[-1].flipped:
            self.show("  " + self._move(told_moves(view)[-2]))
            self.say("flippedChoice", view.pending.symbol)
        else:
            self.say("playedChoice", view.pending.symbol)
        choices = enumerate(listed(view), 1)
        rows = [(f"{n:4})", card.symbol, *self._outcome(view, card)) for n, card in choices]
        self.show(table(rows, "<><>"))

    def _position(self, view: View) -> None:
        points = (f"{self._names[seat]} {view.points[seat]}" for seat in _in_order(view))
        rows = {
            "points": self.words("and").join(points),
            "table": symbols(view.table) or self.words("nothing"),
            "hand": symbols(view.hand),
        }
        if view.peek is not None:
            rows["bottom"] = view.peek.symbol
        self.show("\n" + self.words("position", view.turn + 1, TURNS, view.stock_size))
        self.show(table([(f"  {self.words(key)}", text) for key, text in rows.items()], "<<"))

    def _outcome(self, view: View, card: Card) -> tuple[str, str]:
        if card == view.pending:
            return self.words("leaveIt"), ""
        if view.pending is not None:
            return self.words("takeIt"), f"+{view.gain(card)}"
        if not (targets := view.matches(card)):
            return "", ""
        between = " " if _sweeps(view, card) else self.words("or")
        names = between.join(target.symbol for target in targets)
        return self.words("mayTake", names), f"+{view.gain(card)}"

    def piles(self, view: View) -> None:
        worth = [self.words("pilePoints", points) for points in view.points]
        rows = [(f"  {self._names[s]}", worth[s], symbols(view.piles[s])) for s in _in_order(view)]
        self.show(table(rows, "<><"))

    def hint(self, agent: str, view: View, hint: Hint) -> None:
        self.say("suggests", agent, self.words(doing(view, hint.best), hint.best.symbol))
        if len(hint.values) > 1:
            ranked = sorted(hint.values, key=lambda card: -hint.values[card])
            self.say_listed(
                "hintValues", (f"{card.symbol} {_value(hint, card)}" for card in ranked)
            )

    def settlement(self, number: int, view: View, totals: Sequence[float]) -> None:
        words, results = self.words, view.settlement
        base = plain(results[0].points - results[0].over_base)
        columns = ("points", "lessBase", "double_red_five", "no_points", "score", "totals")
        rows = [["", *(words(column, base) for column in columns)]]
        for seat in _in_order(view):
            points, *terms = results[seat]
            rows.append([self._names[seat], str(points), *map(signed, (*terms, totals[seat]))])
        self.show(f"\n{words('settlementOf', number)}")
        self.show(table(rows, "<>>>>>>"))
        for key, seats, numbers in account_of(view):
            self.say(key, words("and").join(self._names[seat] for seat in seats), *numbers)
        if view.table:
            self.say("leftOver", symbols(view.table))

    def totals(self, deals: int, totals: Sequence[float]) -> None:
        ranked = sorted(range(len(totals)), key=lambda seat: -totals[seat])
        scores = (f"{self._names[seat]} {signed(totals[seat])}" for seat in ranked)
        self.say_listed("totalsAfter", scores, deals)


def _value(hint: Hint, card: Card) -> str:
    value = hint.values[card]
    if card in hint.margins:
        return f"{signed(value)} ± {hint.margins[card]}"
    return signed(value) if hint.margins else f"{value:+.1f}"


def _in_order(view: View) -> list[int]:
    return sorted(range(view.rules.players), key=view.order_of)


def _sweeps(view: View, card: Card) -> bool:
    """Whether a card would take all that it matches, which trying it shows."""
    world = view.sample(0)
    world.step(card)
    if world.pending == card:
        world.step(view.matches(card)[0])
    return len(world.history[len(view.history)].captured) > 1
