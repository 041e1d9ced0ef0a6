"""The rules of Pick Red Points in plain Python, as a referee for the compiled core.

It is written from the rule sheet alone and shares nothing with the package: cards are their
names, and hands, piles and the table are lists.
"""

from itertools import product

RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
DECK = [rank + suit for rank in RANKS for suit in "SHDC"]
NUMBER = {card: number for number, card in enumerate(DECK)}
RANK = {card: RANKS.index(card[:-1]) + 1 for card in DECK}
SELF_MATCHING = (5, 10, 11, 12, 13)
RED_FIVES = {"5H", "5D"}
BLACK_ACES = {"both": {"AS": 30, "AC": 40}, "spade": {"AS": 30}, "none": {}}
ACES_BY_PLAYERS = {4: "both", 3: "spade", 2: "none"}

FIRST_RULES = {
    "capture": ("if_matching", "compulsory", "optional"),
    "double_red_five": ("together", "in_pile", "off"),
    "no_points_bonus": (True, False),
    "peek": (True, False),
    "redeal": ("standard", "any_three", "four_only"),
    "players": (4, 3, 2),
}
HOUSE_RULES = FIRST_RULES | {
    "black_aces": ("by_players", "both", "spade", "none"),
    "red_five_payment": (10, 30, 1),
}
DEFAULT_RULES = {field: values[0] for field, values in HOUSE_RULES.items()}
# Every combination of the first six. The last two take their values in turn, and as the turns are
# of 5 and 7, each value meets every value of every other rule.
_ACES, _PAYMENTS = ("by_players", *HOUSE_RULES["black_aces"]), (10, 10, 10, 30, 1, 5, 20)
EVERY_RULES = [
    dict(zip(HOUSE_RULES, (*row, _ACES[number % 5], _PAYMENTS[number % 7]), strict=True))
    for number, row in enumerate(product(*FIRST_RULES.values()))
]


def is_red(card):
    return card[-1] in "HD"


def card_points(card, aces):
    if not is_red(card):
        return BLACK_ACES[aces].get(card, 0)
    if RANK[card] == 1:
        return 20
    return RANK[card] if RANK[card] <= 8 else 10


def matches(card, other):
    if RANK[card] >= 10:
        return RANK[card] == RANK[other]
    return RANK[card] + RANK[other] == 10


POINTS = {aces: {card: card_points(card, aces) for card in DECK} for aces in BLACK_ACES}
PARTNERS = {card: {other for other in DECK if matches(card, other)} for card in DECK}


def worth_under(rules):
    aces = rules["black_aces"]
    return POINTS[ACES_BY_PLAYERS[rules["players"]] if aces == "by_players" else aces]


def table_is_refused(table, redeal):
    for rank in SELF_MATCHING:
        same = [card for card in table if RANK[card] == rank]
        if len(same) == 4:
            return True
        if len(same) == 3 and redeal == "any_three":
            return True
        if len(same) == 3 and redeal == "standard" and sum(map(is_red, same)) == 2:
            return True
    return False


def is_refused(deck, rules):
    """Whether the rules reshuffle this deck."""
    rules = DEFAULT_RULES | rules
    players = rules["players"]
    if table_is_refused(deck[24:28], rules["redeal"]):
        return True
    if rules["redeal"] == "four_only":
        return False
    hands = [deck[order:24:players] for order in range(players)]
    return any(not any(worth_under(rules)[card] for card in hand) for hand in hands)


class Referee:
    """One deal, played an action at a time."""

    def __init__(self, deck, leader=0, rules=DEFAULT_RULES):
        self.rules = rules = DEFAULT_RULES | rules
        self.worth = worth_under(rules)
        self.players = players = rules["players"]
        self.hands = [
            list(deck[(seat - leader) % players : 24 : players]) for seat in range(players)
        ]
        self.table = list(deck[24:28])
        self.stock = list(deck[28:])
        self.piles = [[] for _ in range(players)]
        self.captures = []  # (seat, every card of the capture)
        self.player = leader
        self.peeker = (leader - 1) % players if rules["peek"] else None
        self.bottom = deck[-1]
        self.pending = None
        self.has_flipped = False
        self.is_over = False
        ranks = [RANK[card] for card in self.table]
        self.sweep_rank = next((rank for rank in SELF_MATCHING if ranks.count(rank) == 3), None)

    def targets(self, card):
        partners = PARTNERS[card]
        return [other for other in self.table if other in partners]

    def may_lay_down_a_match(self):
        return self.rules["capture"] == "optional" and not self.has_flipped

    def legal_actions(self):
        if self.is_over:
            return []
        if self.pending:
            declined = [self.pending] if self.may_lay_down_a_match() else []
            return self.targets(self.pending) + declined
        hand = self.hands[self.player]
        if self.rules["capture"] == "compulsory":
            return [card for card in hand if self.targets(card)] or list(hand)
        return list(hand)

    def step(self, card):
        if self.pending is None:
            self.hands[self.player].remove(card)
            self.land(card)
        else:
            pending, self.pending = self.pending, None
            if card == pending:
                self.table.append(card)
            else:
                self.capture(pending, card)
        if self.pending is None and not self.has_flipped:
            self.has_flipped = True
            self.land(self.stock.pop(0))
        if self.pending is None:
            self.has_flipped = False
            self.player = (self.player + 1) % self.players
            self.is_over = not self.stock

    def land(self, card):
        targets = self.targets(card)
        if not targets:
            self.table.append(card)
        elif self.may_lay_down_a_match():
            self.pending = card
        elif len(targets) == 1 or RANK[card] == self.sweep_rank:
            self.capture(card, targets[0])
        else:
            self.pending = card

    def taken_with(self, card, target):
        return self.targets(card) if RANK[card] == self.sweep_rank else [target]

    def capture(self, card, target):
        taken = self.taken_with(card, target)
        for other in taken:
            self.table.remove(other)
        self.piles[self.player] += [card, *taken]
        self.captures.append((self.player, [card, *taken]))

    def points(self):
        return [sum(self.worth[card] for card in pile) for pile in self.piles]

    def double_red_five_owner(self):
        groups = {"together": self.captures, "in_pile": enumerate(self.piles), "off": []}
        for seat, cards in groups[self.rules["double_red_five"]]:
            if RED_FIVES.issubset(cards):
                return seat
        return None

    def scores(self):
        points = self.points()
        base = sum(self.worth.values()) / self.players
        par = sum(points) / self.players if self.rules["capture"] == "optional" else base
        scores = [pile - par for pile in points]

        def collect(winner, amount):
            for seat in range(self.players):
                if seat != winner:
                    scores[seat] -= amount
                    scores[winner] += amount

        owner = self.double_red_five_owner()
        if owner is not None:
            collect(owner, self.rules["red_five_payment"])
        if self.rules["no_points_bonus"]:
            for seat in range(self.players):
                if points[seat] == 0:
                    collect(seat, base)
        return scores


def gain(referee, card, target):
    """What taking `target` with `card` earns at once: the points and any double red five."""
    cards = {card, *referee.taken_with(card, target)}
    pile = set(referee.piles[referee.player])
    earns_bonus = {
        "together": cards >= RED_FIVES,
        "in_pile": (cards | pile) >= RED_FIVES and not pile >= RED_FIVES,
        "off": False,
    }[referee.rules["double_red_five"]]
    points = sum(referee.worth[each] for each in cards)
    return points + (
        referee.rules["red_five_payment"] * (referee.players - 1) if earns_bonus else 0
    )


def greedy(referee):
    """The yardstick bot. `max` and `min` keep the first of equals: the lowest card number."""
    if referee.pending:
        targets = sorted(referee.targets(referee.pending), key=NUMBER.get)
        return max(targets, key=lambda target: gain(referee, referee.pending, target))
    hand = sorted(referee.legal_actions(), key=NUMBER.get)
    takers = [card for card in hand if referee.targets(card)]
    if not takers:
        return min(hand, key=referee.worth.get)
    return max(takers, key=lambda card: max(gain(referee, card, t) for t in referee.targets(card)))
