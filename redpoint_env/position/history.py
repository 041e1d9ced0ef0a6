"""Between a view and its written moves. The core replays them, so no rule is repeated here."""

from collections.abc import Iterable, Sequence

import numpy as np

from redpoint_env.core.loops import replaying
from redpoint_env.core.rules.state import LAST_TURN, MOVES, OPENING_TABLE, TURNS
from redpoint_env.game.cards import DECK, Card, symbols
from redpoint_env.game.deal import Game, View
from redpoint_env.game.facts import IllegalActionError, seat_name
from redpoint_env.game.rules import Rules, blank_record
from redpoint_env.position.notation import Fields, WrittenMove


class SeatError(ValueError):
    """A hand or a peek that its seat cannot have at this turn, whatever the moves were."""


def laid_out(rules: Rules, deck: Sequence[int], leader: int, known_from: int) -> Game:
    """The game of a deck that has each card once, and whose first turns may be made up."""
    game = Game.of(rules, blank_record(rules))
    if replaying.lay_out(game.raw, card_array(deck), leader, known_from):
        Game(rules, deck=deck, leader=leader)  # It raises, and says why the rules redeal.
    return game


def card_array(cards: Sequence[int]) -> np.ndarray:
    return np.frombuffer(bytearray(cards), np.int8)


def written_moves(view: View) -> list[WrittenMove]:
    """The plays and flips so far, each with its target only where there was a choice."""
    positions = view.sample(0).positions()
    targets = {game.pending: (card,) for game, card in positions if game.pending is not None}
    return [WrittenMove(move.card, targets.get(move.card, ())) for move in view.history]


def view_after(fields: Fields) -> View:
    """The view that the opening table and the moves lead to."""
    if len(fields.start) != OPENING_TABLE:
        raise ValueError(f"start is the {OPENING_TABLE} opening cards, not {len(fields.start)}")
    if len(fields.moves) > MOVES:
        raise ValueError(f"a deal has {MOVES} moves, not {len(fields.moves)}")
    game = _deal_what_was_shown(fields)
    _play(game, fields.moves)
    view = _show(game, fields)
    # Until now no hand was whole. Some real deal must allow the layout and each of the moves.
    world = laid_out(fields.rules, view.sample(0).deck, game.leader, fields.invented)
    _play(world, fields.moves)
    return world.view(view.seat)


def _bits(cards: Iterable[int]) -> int:
    return sum(1 << card for card in cards)


def _deal_what_was_shown(fields: Fields) -> Game:
    """A game whose hands hold only the cards that are to be played, with the flips in order."""
    cards, players = [move.card for move in fields.moves], fields.rules.players
    plays, flips, leader = cards[::2], cards[1::2], fields.leader or 0
    rest = [card for card in DECK if card not in (*cards, *fields.start)]
    unplayed = TURNS - len(plays)
    deck = [*plays, *rest[:unplayed], *fields.start, *flips, *rest[unplayed:]]
    game = Game.of(fields.rules, blank_record(fields.rules))
    replaying.lay_out(game.raw, card_array(deck), leader, fields.invented)
    for order in range(players):
        game.raw["hands"][0, (leader + order) % players] = _bits(plays[order::players])
    return game


def _play(game: Game, moves: tuple[WrittenMove, ...]) -> None:
    for number, move in enumerate(moves):
        where = f"turn {number // 2 + 1}"
        try:
            if number % 2 == 0:
                game.step(move.card)
            if game.pending == move.card:
                if not move.targets and number == len(moves) - 1:
                    return
                game.step(move.targets[0] if move.targets else _ask_for_target(game, move.card))
        except IllegalActionError as error:
            raise ValueError(f"{where}: {error}") from None
        if move.targets:
            _check_targets(move, game.history[number].captured, where)
    if len(moves) % 2:
        raise ValueError(f"turn {len(moves) // 2 + 1}: the flip after {moves[-1].card} is missing")


def _ask_for_target(game: Game, card: Card) -> Card:
    ways = " or ".join(str(WrittenMove(card, (target,))) for target in game.legal_actions())
    raise IllegalActionError(f"{card.symbol} had a choice; write {ways}")


def _check_targets(move: WrittenMove, captured: tuple[Card, ...], where: str) -> None:
    if not set(move.targets) <= set(captured or [move.card]):
        took = symbols(captured) or "nothing"
        raise ValueError(f"{where}: {move} cannot be: {move.card.symbol} takes {took}")


def _show(game: Game, fields: Fields) -> View:
    """The view of the game once its seat has its hand and its peek."""
    seat = game.player if fields.seat is None else fields.seat
    who = seat_name(seat) + (", to move," if fields.seat is None else "")
    if len(fields.hand) != game.hand_sizes[seat]:
        advice = "" if fields.table is None else "; the table and the piles tell the turn"
        if len(fields.hand) > fields.rules.hand_size:
            advice = "; for fewer players add, say, rules players=3"
        raise SeatError(
            f"at turn {min(game.turn + 1, TURNS)} {who} holds {game.hand_sizes[seat]} cards, "
            f"not {len(fields.hand)}{advice}"
        )
    game.raw["hands"][0, seat] = _bits(fields.hand)
    peeks = game.view(seat).peek is not None
    if peeks and fields.peek is None:
        advice = "add it, like peek 7C, or add rules peek=false"
        raise SeatError(f"{who} plays last and has seen the bottom card; {advice}")
    if fields.peek is not None:
        if not peeks:
            raise SeatError(f"{who} has no peek: it is the last player's, until the last flip")
        game.raw["stock"][0, LAST_TURN] = fields.peek
    return game.view(seat)
