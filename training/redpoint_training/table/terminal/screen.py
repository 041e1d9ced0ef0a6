"""What the person is shown. It is handed their `View` alone, so it cannot give a card away."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from redpoint_env import Card, View
from redpoint_env.game.cards import DECK, symbols
from redpoint_env.game.rules import TURNS
from redpoint_env.game.spellings import SUIT_LETTERS, SUIT_SYMBOLS
from redpoint_training.results.reports import table
from redpoint_training.table.commentary import (
    DescribedMove,
    describe_moves,
    explain_settlement,
    phrase_for_choice,
    rounded,
    signed,
)
from redpoint_training.table.seat_labels import labels_of
from redpoint_training.table.sittings.hints import Hint
from redpoint_training.table.terminal.answers import listed_choices
from redpoint_training.table.words import PhraseLookup

_RED_CARD = re.compile(r"(?:10|[2-9AJQK])[♥♦]")
_ANSI_RED = "\x1b[91m"
_ANSI_RESET = "\x1b[0m"
_INDENT = "  "


class Screen:
    """Prints a sitting to standard output. A `key` names a phrase in words.toml."""

    def __init__(self, phrase: PhraseLookup) -> None:
        self.phrase = phrase
        refuses_colour = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
        self._uses_colour = sys.stdout.isatty() and not refuses_colour
        # Big5 and Windows' Western code page have no suits.
        encodable_suits = SUIT_SYMBOLS.encode(sys.stdout.encoding or "utf-8", errors="ignore")
        self._spells_suits = not encodable_suits
        self._seat_names: list[str] = []
        self._turns_shown = 0  # Of this deal.

    def show(self, text: str = "") -> None:
        """Print some text, with its cards as this terminal can best show them."""
        if self._uses_colour:
            text = _RED_CARD.sub(lambda card: _ANSI_RED + card[0] + _ANSI_RESET, text)
        if self._spells_suits:
            text = text.translate(str.maketrans(SUIT_SYMBOLS, SUIT_LETTERS))
        print(text)

    def say(self, key: str, *blanks: object) -> None:
        """Print a phrase."""
        self.show(self.phrase(key, *blanks))

    def say_list(self, key: str, items: Iterable[str], *blanks: object) -> None:
        """Print a phrase as the label of a list: "Order of play: You, greedy"."""
        self.say("labelled", self.phrase(key, *blanks), self._join(items))

    def show_help(self, view: View) -> None:
        """Print the rules in force, and the commands."""
        self.say("helpMatch")
        self.say(f"rule={view.rules.capture}")
        self.say("helpRed")
        black_aces = [card for card in DECK if view.worth(card) and not card.is_red]
        if black_aces:
            worths = [f"{ace.symbol} {view.worth(ace)}" for ace in black_aces]
            self.say("helpAces", self._join(worths))
        else:
            self.say("helpNoAces")
        self.say("commands")

    def start_deal(
        self, number: int, names: Sequence[str], lead_draw: Iterable[Mapping[int, Card]], view: View
    ) -> None:
        """Print a deal's opening, and take these names for its seats."""
        self._turns_shown = 0
        full_names = self._name_seats(names, view.seat)
        self.show(f"\n=== {self.phrase('deal', number)} ===")
        for ties, drawn in enumerate(lead_draw):
            cards = [f"{self._seat_names[seat]} {card.symbol}" for seat, card in drawn.items()]
            self.say_list("drawAgain" if ties else "draw", cards)
        self.say_list("order", [full_names[seat] for seat in _seats_in_order(view)])
        if view.peek is not None:
            self.say("peeks", view.peek.symbol)
        self.say_list("opening", [symbols(view.table)])
        if view.leader != view.seat:
            self.show()

    def _name_seats(self, names: Sequence[str], own_seat: int) -> list[str]:
        """Choose what each seat is called, and return how each is introduced: "Fox (greedy)"."""
        self._seat_names = []
        full_names = []
        for seat, label in enumerate(labels_of(names)):
            if seat == own_seat:
                short_name = full_name = self.phrase("you")
            elif label.nickname is None:
                short_name = full_name = label.name
            else:
                short_name = self.phrase(label.nickname)
                full_name = self.phrase("alias", short_name, label.name)
            self._seat_names.append(short_name)
            full_names.append(full_name)
        return full_names

    def show_new_turns(self, view: View) -> None:
        """Print the turns that have ended since the last call, a line for each."""
        moves = describe_moves(view)
        for turn in range(self._turns_shown, view.turn):
            play = moves[2 * turn]
            flip = moves[2 * turn + 1]
            text = self._move_text(play) + self.phrase("semicolon") + self._move_text(flip)
            self.show(_INDENT + self._after_name(play.seat, text))
        self._turns_shown = view.turn

    def _after_name(self, seat: int, text: str) -> str:
        """A seat's name and some text, which starts in the same column for every seat."""
        rows = [(name, text) for name in self._seat_names]
        return table(rows, "<<").splitlines()[seat]

    def _move_text(self, move: DescribedMove) -> str:
        if move.flipped:
            verb = "flip"
        elif move.declines:
            verb = "decline"
        else:
            verb = "play"
        text = self.phrase(verb, move.card.symbol)
        if move.captured:
            text = self.phrase("took", text, symbols(move.captured), move.points)
        if move.five:
            text += self.phrase("comma") + self.phrase("five")
        return text

    def show_choices(self, view: View) -> None:
        """Print what the person has to decide, and the numbered list of the legal cards."""
        if view.pending is None:
            self._show_position(view)
        elif view.history[-1].flipped:
            play = describe_moves(view)[-2]  # This turn's, which has not been shown yet.
            self.show(_INDENT + self._move_text(play))
            self.say("flippedChoice", view.pending.symbol)
        else:
            self.say("playedChoice", view.pending.symbol)
        rows = []
        for number, card in enumerate(listed_choices(view), 1):
            effect, gain = self._outcome_of(view, card)
            rows.append((f"{number:4})", card.symbol, effect, gain))
        self.show(table(rows, "<><>"))

    def _show_position(self, view: View) -> None:
        points = [f"{self._seat_names[seat]} {view.points[seat]}" for seat in _seats_in_order(view)]
        lines = {
            "points": self._join(points),
            "table": symbols(view.table) or self.phrase("nothing"),
            "hand": symbols(view.hand),
        }
        if view.peek is not None:
            lines["bottom"] = view.peek.symbol
        rows = [(_INDENT + self.phrase(key), text) for key, text in lines.items()]
        self.show("\n" + self.phrase("position", view.turn + 1, TURNS, view.stock_size))
        self.show(table(rows, "<<"))

    def _outcome_of(self, view: View, card: Card) -> tuple[str, str]:
        """What choosing a card would do, and the points that it would gain."""
        if card == view.pending:
            return self.phrase("leaveIt"), ""
        gain = f"+{view.gain(card)}"
        if view.pending is not None:
            return self.phrase("takeIt"), gain
        targets = view.matches(card)
        if not targets:
            return "", ""
        separator = " " if _takes_several(view, card) else self.phrase("or")
        return self.phrase("mayTake", separator.join(target.symbol for target in targets)), gain

    def show_piles(self, view: View) -> None:
        rows = []
        for seat in _seats_in_order(view):
            points = self.phrase("pilePoints", view.points[seat])
            rows.append((_INDENT + self._seat_names[seat], points, symbols(view.piles[seat])))
        self.show(table(rows, "<><"))

    def show_hint(self, adviser: str, view: View, hint: Hint) -> None:
        advice = self.phrase(phrase_for_choice(view, hint.best), hint.best.symbol)
        self.say("suggests", adviser, advice)
        if len(hint.values) > 1:
            best_first = sorted(hint.values, key=lambda card: -hint.values[card])
            values = [f"{card.symbol} {_value_text(hint, card)}" for card in best_first]
            self.say_list("hintValues", values)

    def show_settlement(self, number: int, view: View, totals: Sequence[float]) -> None:
        """Print each seat's score item by item, and then the same in sentences."""
        results = view.settlement
        base = results[0].points - results[0].over_base
        heading = [
            "",
            self.phrase("points"),
            self.phrase("lessBase", rounded(base)),
            self.phrase("double_red_five"),
            self.phrase("no_points"),
            self.phrase("score"),
            self.phrase("totals"),
        ]
        rows = [heading]
        for seat in _seats_in_order(view):
            result = results[seat]
            rows.append(
                [
                    self._seat_names[seat],
                    str(result.points),
                    signed(result.over_base),
                    signed(result.double_red_five),
                    signed(result.no_points),
                    signed(result.score),
                    signed(totals[seat]),
                ]
            )
        self.show("\n" + self.phrase("settlementOf", number))
        self.show(table(rows, "<>>>>>>"))
        for sentence in explain_settlement(view):
            names = self._join(self._seat_names[seat] for seat in sentence.seats)
            self.say(sentence.key, names, *sentence.numbers)
        if view.table:
            self.say("leftOver", symbols(view.table))

    def show_totals(self, deals: int, totals: Sequence[float]) -> None:
        best_first = sorted(range(len(totals)), key=lambda seat: -totals[seat])
        scores = [f"{self._seat_names[seat]} {signed(totals[seat])}" for seat in best_first]
        self.say_list("totalsAfter", scores, deals)

    def _join(self, items: Iterable[str]) -> str:
        """Items in a row, with the language's own comma between them."""
        return self.phrase("and").join(items)


def _value_text(hint: Hint, card: Card) -> str:
    value = hint.values[card]
    if not hint.margins:  # An agent's own number, and not the judge's whole points.
        return f"{value:+.1f}"
    if card == hint.best:
        return signed(value)
    return f"{signed(value)} ± {hint.margins[card]}"


def _seats_in_order(view: View) -> list[int]:
    """The seats in the order of play, from the leader."""
    return sorted(range(view.rules.players), key=view.order_of)


def _takes_several(view: View, card: Card) -> bool:
    """Whether a card would take all that it matches. Trying it keeps that rule out of here."""
    world = view.sample(0)
    world.step(card)
    if world.pending == card:
        world.step(view.matches(card)[0])
    play = world.history[len(view.history)]
    return len(play.captured) > 1
