"""The house rules of a game: as users give them, and as the core's record of a deal holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np

from redpoint_env.core.rules.cards import DECK_POINTS, MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.core.rules.state import DEAL, TURNS, USUAL_RED_FIVE_PAYMENT
from redpoint_env.util.checks import flag, int_if_whole, one_of, shown, unknown_name, whole_number

# The core knows each value by its place in these lists.
CHOICES = {
    "capture": ("if_matching", "compulsory", "optional"),
    "double_red_five": ("together", "in_pile", "off"),
    "redeal": ("standard", "any_three", "four_only"),
    "black_aces": ("none", "spade", "both", "by_players"),
}
MOST_RED_FIVE_PAYMENT = 30  # Any gain then fits the int8 of a feature.
_LONGEST_TEXT = 10_000
_MOST_DIGITS = 9
_FLAGS = {"true": True, "false": False}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """One choice for each house rule. The defaults are the standard game.

    Args:
        capture: "if_matching": a played card that matches captures. "compulsory": such a card
            must be played. "optional": it may be laid down instead.
        double_red_five: When both red fives earn a bonus: taken "together", "in_pile", or "off".
        no_points_bonus: Whether a player with no points is paid by the others.
        peek: Whether the last player sees the bottom card.
        redeal: Which layouts are dealt again: "standard", "any_three" or "four_only".
        players: 2, 3 or 4.
        black_aces: Which of them score: "both", the "spade" or "none". With "by_players" that is
            both for four players, the spade for three, and none for two.
        red_five_payment: What each other player pays for the double red five, from 1 to 30.

    >>> rules = Rules(players=3)
    >>> rules.hand_size, rules.base
    (8, 80)
    """

    capture: str = "if_matching"
    double_red_five: str = "together"
    no_points_bonus: bool = True
    peek: bool = True
    redeal: str = "standard"
    players: int = 4
    black_aces: str = "by_players"
    red_five_payment: int = USUAL_RED_FIVE_PAYMENT

    def __post_init__(self) -> None:
        checked: dict[str, object] = {
            name: one_of(name, getattr(self, name), choices) for name, choices in CHOICES.items()
        }
        checked["no_points_bonus"] = flag("no_points_bonus", self.no_points_bonus)
        checked["peek"] = flag("peek", self.peek)
        checked["players"] = whole_number("players", self.players, MIN_PLAYERS, MAX_PLAYERS)
        checked["red_five_payment"] = whole_number(
            "red_five_payment", self.red_five_payment, 1, MOST_RED_FIVE_PAYMENT
        )
        for name, value in checked.items():
            object.__setattr__(self, name, value)  # The class is frozen.

    @property
    def hand_size(self) -> int:
        """How many cards each player is dealt."""
        return TURNS // self.players

    @property
    def base(self) -> float:
        """An even share of the deck's points; an int where that is whole."""
        deck_points = int(DECK_POINTS[scoring_aces(self)])
        return int_if_whole(deck_points / self.players)

    @classmethod
    def parse(cls, text: str) -> "Rules":
        """Read what `str` writes.

        >>> Rules.parse("players=3, peek=false") == Rules(players=3, peek=False)
        True
        """
        if len(text) > _LONGEST_TEXT:
            raise ValueError(f"rules have at most {_LONGEST_TEXT:,} characters: {shown(text)}")
        values: dict[str, object] = {}
        for item in map(str.strip, text.lower().split(",")):
            if item in ("", "default"):
                continue
            name, equals, value = map(str.strip, item.partition("="))
            if not equals or name in values:
                raise ValueError(f"give each rule once, like players=3,peek=false: {shown(item)}")
            values[name] = _parse_value(value)
        return as_rules(values)

    def __str__(self) -> str:
        """The rules that differ from the default, as `players=3,peek=false`, or `default`."""
        changes = []
        for field in fields(self):
            value = getattr(self, field.name)
            if value != field.default:
                changes.append(f"{field.name}={value}".lower())
        return ",".join(changes) or "default"


RulesLike = Rules | Mapping[str, Any] | str | None
_NAMES = [field.name for field in fields(Rules)]
_DEFAULT = Rules()


def _parse_value(text: str) -> int | bool | str:
    """A rule's value as a number or a flag if it reads as one, and otherwise as it is."""
    if text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS:
        return int(text)
    return _FLAGS.get(text, text)


def as_rules(rules: RulesLike) -> Rules:
    """Rules from a `Rules`, a mapping of its fields, its text, or None for the default."""
    if isinstance(rules, Rules):
        return rules
    if rules is None:
        return _DEFAULT
    if isinstance(rules, str):
        return Rules.parse(rules)
    if not isinstance(rules, Mapping):
        raise TypeError(f"rules must be a Rules, such as Rules(players=3), not {shown(rules)}")
    for name in rules:
        if name not in _NAMES:
            raise unknown_name("rule", name, _NAMES)
    return Rules(**rules)


def scoring_aces(rules: Rules) -> int:
    """How many black aces score, which is how the core knows a card's points."""
    if rules.black_aces == "by_players":
        return rules.players - MIN_PLAYERS  # None with two players, one with three, two with four.
    return CHOICES["black_aces"].index(rules.black_aces)


@cache
def blank_record(rules: Rules) -> bytes:
    """The bytes of the core's record of a deal, holding these rules and no cards yet."""
    deal = np.zeros(1, DEAL)
    for name in _NAMES:
        value = getattr(rules, name)
        deal[name] = CHOICES[name].index(value) if name in CHOICES else value
    deal["black_aces"] = scoring_aces(rules)
    return deal.tobytes()


def blank_deals(rules: Rules, count: int = 1) -> np.ndarray:
    """An array of `count` copies of `blank_record`."""
    return np.frombuffer(bytearray(blank_record(rules)) * count, DEAL)
