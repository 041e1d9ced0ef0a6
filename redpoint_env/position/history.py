"""Between a view and its history: the opening table, and every play and flip since.

The core replays the moves, so no rule is repeated here.
"""

from typing import NoReturn

from redpoint_env.core.loops import replaying
from redpoint_env.core.rules.state import LAST_TURN, MOVES, OPENING_TABLE, TURNS
from redpoint_env.game.cards import DECK, Card, bits_of, symbols
from redpoint_env.game.deal import Game, View
from redpoint_env.game.decks import card_array, laid_out
from redpoint_env.game.facts import IllegalActionError, seat_name
from redpoint_env.game.rules import Rules, blank_record
from redpoint_env.position.notation import Fields, WrittenMove


class SeatError(ValueError):
    """A hand or a peek that its seat cannot have at this turn, whatever the moves were."""


def history_of(view: View) -> str:
    """A view as a line of text with its moves."""
    moves = [str(move) for move in _written_moves(view)]
    turns = [" ".join(moves[play : play + 2]) for play in range(0, len(moves), 2)]
    parts = ["hand " + (" ".join(map(str, view.hand)) or "-")]
    if view.known_from:
        parts.append(f"invented {view.known_from}")
    parts.append("start " + " ".join(map(str, view.opening_table)))
    if turns:
        parts.append("moves " + ", ".join(turns))
    if view.peek is not None:
        parts.append(f"peek {view.peek}")
    if view.leader != 0:
        parts.append(f"leader {view.leader}")
    if view.seat != view.player:
        parts.append(f"seat {view.seat}")
    if view.rules != Rules():
        parts.append(f"rules {view.rules}")
    return " / ".join(parts)


def _written_moves(view: View) -> list[WrittenMove]:
    """The plays and flips so far, each with its target only where there was a choice."""
    world = view.sample(0)  # Only a whole game can be replayed, and any that fits will do.
    chosen_targets = {}
    for game, action in world.positions():
        if game.pending is not None:
            chosen_targets[game.pending] = (action,)
    return [WrittenMove(move.card, chosen_targets.get(move.card, ())) for move in view.history]


def view_from_history(fields: Fields) -> View:
    """The view that the opening table and the moves lead to.

    The moves are played twice. The first time, each hand holds just the cards that it will play,
    which is enough to reach a view. The second time is in a whole deal that is drawn from that
    view, since some real deal must allow the layout and each of the moves.
    """
    if len(fields.start) != OPENING_TABLE:
        raise ValueError(f"start is the {OPENING_TABLE} opening cards, not {len(fields.start)}")
    if len(fields.moves) > MOVES:
        raise ValueError(f"a deal has {MOVES} moves, not {len(fields.moves)}")
    partial_game = _deal_shown_cards(fields)
    _play(partial_game, fields.moves)
    view = _view_with_private_cards(partial_game, fields)

    world = laid_out(fields.rules, view.sample(0).deck, partial_game.leader, fields.invented)
    _play(world, fields.moves)
    return world.view(view.seat)


def _deal_shown_cards(fields: Fields) -> Game:
    """A game whose hands hold only the cards that are to be played, with the flips in order."""
    cards = [move.card for move in fields.moves]
    plays = cards[::2]
    flips = cards[1::2]
    shown = {*cards, *fields.start}
    fillers = [card for card in DECK if card not in shown]
    unplayed = TURNS - len(plays)
    deck = [*plays, *fillers[:unplayed], *fields.start, *flips, *fillers[unplayed:]]

    leader = fields.leader or 0
    game = Game.of(fields.rules, blank_record(fields.rules))
    # Whether the rules would redeal is not asked yet, since the fillers may be the cause.
    replaying.lay_out(game.raw, card_array(deck), leader, fields.invented)
    players = fields.rules.players
    for order in range(players):
        seat = (leader + order) % players
        game.raw["hands"][0, seat] = bits_of(plays[order::players])
    return game


def _play(game: Game, moves: tuple[WrittenMove, ...]) -> None:
    """Make the moves, or say in which turn they go wrong. The last may await its target."""
    for index, move in enumerate(moves):
        where = f"turn {index // 2 + 1}"
        is_play = index % 2 == 0
        is_last = index == len(moves) - 1
        try:
            if is_play:  # The game makes the flip by itself.
                game.step(move.card)
            if game.pending == move.card:
                if move.targets:
                    game.step(move.targets[0])
                elif is_last:
                    return
                else:
                    _refuse_missing_target(game, move.card)
        except IllegalActionError as error:
            raise ValueError(f"{where}: {error}") from None
        if move.targets:
            _check_targets(move, game.history[index].captured, where)
    if len(moves) % 2 == 1:
        raise ValueError(f"turn {len(moves) // 2 + 1}: the flip after {moves[-1].card} is missing")


def _refuse_missing_target(game: Game, card: Card) -> NoReturn:
    ways = " or ".join(str(WrittenMove(card, (target,))) for target in game.legal_actions())
    raise IllegalActionError(f"{card.symbol} had a choice; write {ways}")


def _check_targets(move: WrittenMove, captured: tuple[Card, ...], where: str) -> None:
    """Refuse a move that names a target which its card did not take."""
    real_targets = captured or (move.card,)  # A card that is laid down names itself.
    if not set(move.targets).issubset(real_targets):
        took = symbols(captured) or "nothing"
        raise ValueError(f"{where}: {move} cannot be: {move.card.symbol} takes {took}")


def _view_with_private_cards(game: Game, fields: Fields) -> View:
    """Put the typed hand and peek into the game, and return their seat's view."""
    if fields.seat is None:
        seat = game.player
        who = f"{seat_name(seat)}, to move,"
    else:
        seat = fields.seat
        who = seat_name(seat)

    hand_size = game.hand_sizes[seat]
    if len(fields.hand) != hand_size:
        turn = min(game.turn + 1, TURNS)
        fault = f"at turn {turn} {who} holds {hand_size} cards, not {len(fields.hand)}"
        raise SeatError(fault + _hand_size_advice(fields))
    game.raw["hands"][0, seat] = bits_of(fields.hand)

    has_peek = game.view(seat).peek is not None
    if has_peek and fields.peek is None:
        advice = "add it, like peek 7C, or add rules peek=false"
        raise SeatError(f"{who} plays last and has seen the bottom card; {advice}")
    if fields.peek is not None:
        if not has_peek:
            raise SeatError(f"{who} has no peek: it is the last player's, until the last flip")
        game.raw["stock"][0, LAST_TURN] = fields.peek
    return game.view(seat)


def _hand_size_advice(fields: Fields) -> str:
    if len(fields.hand) > fields.rules.hand_size:
        return "; for fewer players add, say, rules players=3"
    if fields.is_snapshot:
        return "; the table and the piles tell the turn"
    return ""
