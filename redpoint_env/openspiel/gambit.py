"""An endgame's whole tree, written in Gambit's extensive-form format and loaded by OpenSpiel.

OpenSpiel's solvers then run on it in C++. The format has a header, and then a line for each node,
depth first:

    c "" NUMBER "" { "OUTCOME" CHANCE ... } 0         a chance node
    p "" PLAYER SET "NAME" { "ACTION" ... } 0         a decision; players count from 1
    t "" NUMBER "" { SCORE SCORE }                    an ending

SET numbers a player's information sets, of which there is one for each `View`. NUMBER only has to
differ from node to node. Nodes without a choice are left out.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import pyspiel

from redpoint_env.game.cards import DECK, Card, bits_of
from redpoint_env.game.deal import Game, View
from redpoint_env.openspiel.nodes import Node
from redpoint_env.position import format_position

Path = tuple[str, ...]  # The names of the outcomes and actions that lead from the root to a node.

_HEADER = 'EFG 2 R "Pick Red Points, an endgame" { "player_0" "player_1" }'


class Tree:
    """The tree of a two-player endgame.

    Chance deals the mover's hand, then the other hand, and later each flip.

    Args:
        starts: The mover's view with each hand that it may be dealt.

    Attributes:
        game: The tree as an OpenSpiel game.
        set_numbers: The number of each view's information set, from 1 for each seat.
        paths: For each view, the path to one node in its information set.
        action_ids: OpenSpiel's number for each card. It numbers them as they first appear.
    """

    def __init__(self, starts: Sequence[View]) -> None:
        self.set_numbers: dict[View, int] = {}
        self.paths: dict[View, Path] = {}
        self.action_ids: dict[Card, int] = {}
        self._sets_by_seat: Counter[int] = Counter()
        self._decision_lines: dict[View, str] = {}
        self._lines = [_HEADER]

        paths = self._add_chance_node((), [view.hand for view in starts])
        for view, path in zip(starts, paths, strict=True):
            self._add_other_hands(view, path)
        self.game = pyspiel.load_efg_game("\n".join(self._lines) + "\n")
        # The text is large, and trees are cached.
        self._lines.clear()
        self._decision_lines.clear()

    def information_state(self, view: View) -> str:
        """The string by which OpenSpiel knows a view's information set in `game`."""
        return f"{view.seat}-{view.seat}-{self.set_numbers[view]}-{format_position(view)}"

    def _add_other_hands(self, view: View, path: Path) -> None:
        """Add the deal of the other seat's hand, and all that follows each hand."""
        other = 1 - view.seat
        hands = list(combinations(view.unseen, view.hand_sizes[other]))
        hand_paths = self._add_chance_node(path, hands)
        for hand, hand_path in zip(hands, hand_paths, strict=True):
            game = view.sample(0)
            game.raw["hands"][0, other] = bits_of(hand)
            game.raw["stock"][0, view.turn :] = sorted(set(view.unseen) - set(hand))
            self._add_subtree(Node(view.rules, game=game), hand_path)

    def _add_subtree(self, node: Node, path: Path) -> None:
        game = node.game
        assert game is not None  # An endgame's cards have been dealt.
        if node.is_chance:
            cards = [DECK[card] for card, _ in node.outcomes()]
            paths = self._add_chance_node(path, [(card,) for card in cards])
        elif game.is_over:
            first, second = game.scores
            self._lines.append(f't "" {len(self._lines)} "" {{ {first} {second} }}')
            return
        else:
            cards = game.legal_actions()
            paths = [path]
            if len(cards) > 1:
                cards = self._add_decision(game, cards, path)
                paths = [(*path, card.name) for card in cards]
        for card, child_path in zip(cards, paths, strict=True):
            self._add_subtree(node.child(card), child_path)

    def _add_chance_node(self, path: Path, outcomes: list[tuple[Card, ...]]) -> list[Path]:
        """Add a node of equally likely outcomes, if there are several. Return the path to each."""
        if len(outcomes) == 1:
            return [path]
        names = [" ".join(map(str, cards)) for cards in outcomes]
        listed = " ".join(f'"{name}" 1/{len(names)}' for name in names)
        self._lines.append(f'c "" {len(self._lines)} "" {{ {listed} }} 0')
        return [(*path, name) for name in names]

    def _add_decision(self, game: Game, legal: list[Card], path: Path) -> list[Card]:
        """Add the mover's choice of a card. Return the cards in the order of its children."""
        for card in legal:
            self.action_ids.setdefault(card, len(self.action_ids))
        # OpenSpiel sorts a node's actions by their numbers, and leaves its children in place.
        cards = sorted(legal, key=self.action_ids.__getitem__)
        view = game.view()
        if view not in self.set_numbers:
            self._add_information_set(view, cards, path)
        self._lines.append(self._decision_lines[view])
        return cards

    def _add_information_set(self, view: View, cards: list[Card], path: Path) -> None:
        self._sets_by_seat[view.seat] += 1
        number = self._sets_by_seat[view.seat]
        self.set_numbers[view] = number
        self.paths[view] = path
        actions = " ".join(f'"{card}"' for card in cards)
        name = format_position(view)
        self._decision_lines[view] = f'p "" {view.seat + 1} {number} "{name}" {{ {actions} }} 0'
