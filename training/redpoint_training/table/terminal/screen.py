"""What the person is shown. It is handed their View alone, so it cannot give a card away."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from redpoint_env import Card, Move, Rules, View
from redpoint_env.core.loops import single
from redpoint_env.core.rules.cards import POINTS, RED_CARDS, SCORING_CARDS
from redpoint_env.core.rules.state import TURNS
from redpoint_env.game.cards import SUIT_LETTERS, SUIT_SYMBOLS, cards_in, symbols
from redpoint_env.game.rules import scoring_aces
from redpoint_training.results.reports import table
from redpoint_training.table.frames import last_red_five
from redpoint_training.table.terminal.answers import listed
from redpoint_training.table.terminal.phrases import Phrases

_RED_CARD = re.compile(r"(?:10|[2-9AJQK])[♥♦]")


class Screen:
    def __init__(self, phrases: Phrases, names: Sequence[str]) -> None:
        self.phrases, self.names = phrases, names
        is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colours = sys.stdout.isatty() and not is_plain
        # Big5 and Windows' Western code page have no suits.
        has_suits = SUIT_SYMBOLS.encode(sys.stdout.encoding or "utf-8", errors="ignore")
        self._suits = {} if has_suits else str.maketrans(SUIT_SYMBOLS, SUIT_LETTERS)
        self._told = 0  # How many moves of this deal have been shown.

    def say(self, text: str = "") -> None:
        if self._colours:
            text = _RED_CARD.sub("\x1b[91m\\g<0>\x1b[0m", text)
        print(text.translate(self._suits))

    def say_listed(self, label: str, items: Iterable[str]) -> None:
        self.say(label + self.phrases.colon + self.phrases.comma.join(items))

    def help(self, rules: Rules) -> None:
        aces = cards_in(int(SCORING_CARDS[scoring_aces(rules)]) & ~RED_CARDS)
        worth = [f"{ace.symbol} {POINTS[scoring_aces(rules), ace]}" for ace in aces]
        black = self.phrases.comma.join([*worth, self.phrases.other_black] if worth else ["0"])
        self.say(self.phrases.help.format(black=black))

    def opening(self, number: int, draw: Iterable[Mapping[int, Card]], view: View) -> None:
        phrases, self._told = self.phrases, 0
        self.say(f"\n=== {phrases.deal.format(number)} ===")
        for tie, drawn in enumerate(draw):
            cards = (f"{self.names[seat]} {card.symbol}" for seat, card in drawn.items())
            self.say_listed(phrases.draw_again if tie else phrases.draw, cards)
        self.say_listed(phrases.order, (self.names[seat] for seat in _in_order(view)))
        if view.peek is not None:
            self.say(phrases.peek.format(view.peek.symbol))
        self.say_listed(phrases.opening, [symbols(view.table)])
        if view.leader != view.seat:
            self.say()

    def moves(self, view: View) -> None:
        """The turns that have ended since the last call, a line for each."""
        history = view.history[: 2 * view.turn]
        for first in range(self._told, len(history), 2):
            told = (self._move(view, history, number) for number in (first, first + 1))
            name = self.names[history[first].seat]
            rows = [(name, self.phrases.semicolon.join(told)), *((n, "") for n in self.names)]
            self.say("  " + table(rows, "<<").splitlines()[0])
        self._told = len(history)

    def _move(self, view: View, history: Sequence[Move], number: int) -> str:
        move, phrases = history[number], self.phrases
        text = (phrases.flips if move.flipped else phrases.plays).format(move.card.symbol)
        if not move.captured:
            return text
        points = sum(map(view.worth, (move.card, *move.captured)))
        text = phrases.takes.format(move=text, cards=symbols(move.captured), points=points)
        earns = view.double_red_five is not None and number == last_red_five(history)
        return phrases.double_red_five.format(text) if earns else text

    def question(self, view: View) -> None:
        """The position, and the numbered list of the legal cards."""
        phrases = self.phrases
        if view.pending is None:
            self._position(view)
        else:
            history = view.history
            if history[-1].flipped:
                self.say("  " + self._move(view, history, len(history) - 2))
            asks = phrases.flipped_has_choice if history[-1].flipped else phrases.played_has_choice
            self.say(asks.format(view.pending.symbol))
        choices = enumerate(listed(view), 1)
        rows = [(f"{n:4})", card.symbol, *self._outcome(view, card)) for n, card in choices]
        self.say(table(rows, "<><>"))

    def _position(self, view: View) -> None:
        phrases = self.phrases
        points = (f"{self.names[seat]} {view.points[seat]}" for seat in _in_order(view))
        rows = [
            (phrases.points, phrases.comma.join(points)),
            (phrases.table, symbols(view.table) or phrases.nothing),
            (phrases.hand, symbols(view.hand)),
        ]
        if view.peek is not None:
            rows.append((phrases.bottom, view.peek.symbol))
        self.say("\n" + phrases.turn.format(turn=view.turn + 1, turns=TURNS, stock=view.stock_size))
        self.say(table([(f"  {label}", text) for label, text in rows], "<<"))

    def _outcome(self, view: View, card: Card) -> tuple[str, str]:
        phrases = self.phrases
        if card == view.pending:
            return phrases.lay_down, ""
        if view.pending is not None:
            return phrases.take_it, f"+{view.gain(card)}"
        if not (targets := view.matches(card)):
            return "", ""
        is_sweep = single.haul(view.raw, card, targets[0]).bit_count() > 2
        names = (" " if is_sweep else phrases.either).join(target.symbol for target in targets)
        return phrases.may_take.format(names), f"+{view.gain(card)}"

    def piles(self, view: View) -> None:
        rows = [
            (
                f"  {self.names[seat]}",
                self.phrases.pile.format(points=view.points[seat]),
                symbols(view.piles[seat]),
            )
            for seat in _in_order(view)
        ]
        self.say(table(rows, "<><"))

    def hint(self, agent: str, card: Card, values: Mapping[Card, float]) -> None:
        self.say(self.phrases.hint.format(agent=agent, card=card.symbol))
        if len(values) > 1:
            ranked = sorted(values, key=lambda each: -values[each])
            valued = (f"{each.symbol} {values[each]:+.1f}" for each in ranked)
            self.say_listed(self.phrases.hint_values, valued)

    def settlement(self, number: int, view: View, totals: Sequence[float]) -> None:
        phrases, results = self.phrases, view.settlement
        base = f"{round(results[0].points - results[0].over_base, 2):g}"
        rows = [[column.format(base=base) for column in phrases.columns]]
        for seat in _in_order(view):
            points, *signed = results[seat]
            rows.append([self.names[seat], str(points), *map(_signed, (*signed, totals[seat]))])
        self.say(f"\n{phrases.settlement.format(number)}")
        self.say(table(rows, "<>>>>>>"))
        if view.table:
            self.say_listed(phrases.left_over, [symbols(view.table)])

    def totals(self, deals: int, totals: Sequence[float]) -> None:
        ranked = sorted(range(len(totals)), key=lambda seat: -totals[seat])
        scores = (f"{self.names[seat]} {_signed(totals[seat])}" for seat in ranked)
        self.say_listed(self.phrases.totals.format(deals), scores)


def _in_order(view: View) -> list[int]:
    return sorted(range(view.rules.players), key=view.order_of)


def _signed(score: float) -> str:
    return f"{score:+,.2f}".rstrip("0").rstrip(".") if round(score, 2) else "0"
