"""What a person types at the prompt."""

import unicodedata

from redpoint_env import Card, View

YES, NO = ("", "y", "yes", "好", "是"), ("n", "no", "不", "否")
_COMMANDS = {
    "hint": ("hint", "h", "提示"),
    "piles": ("piles", "pile", "p", "得分牌"),
    "help": ("help", "?", "說明"),
    "quit": ("quit", "q", "exit", "離開", "結束"),
}


def cleaned(answer: str) -> str:
    """Lower case, with the full-width letters and digits of a Chinese keyboard made plain."""
    return unicodedata.normalize("NFKC", answer).strip().lower()


def command_in(answer: str) -> str | None:
    return next((name for name, words in _COMMANDS.items() if answer in words), None)


def listed(view: View) -> tuple[Card, ...]:
    """The legal cards as they are numbered. Laying down comes last, so that 1 always takes."""
    return tuple(sorted(view.legal_actions, key=lambda card: card == view.pending))


def card_in(answer: str, choices: tuple[Card, ...]) -> Card | None:
    """A card by its number in the list or by its name. Nothing at all picks the only one."""
    numbered = {str(number): card for number, card in enumerate(choices, 1)}
    if answer in numbered or (not answer and len(choices) == 1):
        return numbered[answer or "1"]
    try:
        return Card(answer)
    except ValueError:
        return None
