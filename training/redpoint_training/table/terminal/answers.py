"""Making sense of what a person types at the prompt."""

import unicodedata

from redpoint_env import Card, View

YES = ("", "y", "yes", "好", "是")
NO = ("n", "no", "不", "否")
_SPELLINGS = {
    "hint": ("hint", "h", "提示"),
    "piles": ("piles", "pile", "p", "得分牌"),
    "help": ("help", "?", "說明"),
    "quit": ("quit", "q", "exit", "離開", "結束"),
}


def normalised(answer: str) -> str:
    """An answer in lower case, with a Chinese keyboard's wide letters and digits made plain."""
    return unicodedata.normalize("NFKC", answer).strip().lower()


def command_in(answer: str) -> str | None:
    """The English name of the command that an answer spells, if it spells one."""
    for command, spellings in _SPELLINGS.items():
        if answer in spellings:
            return command
    return None


def listed_choices(view: View) -> tuple[Card, ...]:
    """The legal cards as they are numbered. Laying down comes last, so that 1 always takes."""
    return tuple(sorted(view.legal_actions, key=lambda card: card == view.pending))


def card_in(answer: str, choices: tuple[Card, ...]) -> Card | None:
    """The card that an answer means, by its number among the choices or by its name.

    A card that is named need not be among the choices. An empty answer means the only choice.
    """
    if not answer and len(choices) == 1:
        return choices[0]
    for number, card in enumerate(choices, 1):
        if answer == str(number):
            return card
    try:
        return Card(answer)
    except ValueError:
        return None
