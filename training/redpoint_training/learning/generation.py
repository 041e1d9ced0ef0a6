"""`generate`: games of one agent against itself, as arrays to learn from.

Workers play the games in chunks. The chunks are joined in RAM, or written to a folder as `.npz`
pieces, with a description in JSON that lists them.
"""

import json
import math
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from redpoint_env import AgentLike, Games, Layout, Rules
from redpoint_env.game.cards import DECK_SIZE
from redpoint_env.game.chance import branch, branches
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.rewards import reward_code
from redpoint_env.game.rules import TURNS, RulesLike, as_rules
from redpoint_env.records.arrays import OfflineArrays, arrays_of, by_episode
from redpoint_env.records.decisions import unfolded
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.playing import with_random_moves
from redpoint_env.seats.running import running
from redpoint_env.seats.workload import Workload
from redpoint_env.util.checks import flag, real_number, whole_number
from redpoint_env.util.files import StrPath, as_path, open_atomically, write_atomically
from redpoint_env.util.formats import Format
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.deals import MOST_DEALS, Deals
from redpoint_training.parallel.workers import Workers
from redpoint_training.results import reports
from redpoint_training.results.progress import progress_bar

DATA_SETS = Format("data sets")
DESCRIPTION = "dataset.json"
_PIECE_ROWS = 1 << 16  # A piece is written once it has at least so many.
_CHUNK_GAMES = 512
_SLOW_CHUNK_GAMES = 32  # For an agent that searches, or is asked in Python for a move at a time.

Arrays = dict[str, np.ndarray]  # By the names of `OfflineArrays`, each with a row for a decision.


@dataclass(frozen=True)
class _Recipe:
    """All that a worker needs to make the arrays of any of the games."""

    agent: Player
    rules: Rules
    deals: Deals
    layout: Layout
    reward: int  # As `reward_code` gives it.
    epsilon: float
    with_values: bool
    with_states: bool

    def arrays(self, numbers: range) -> Arrays:
        """Play the games with these numbers, and return their decisions by game and seat."""
        games = self.deals.games(self.rules, numbers.start, len(numbers))
        values = self._play(games, numbers.start)
        all_positions, facts = unfolded(games.raw, self.reward)
        order = by_episode(all_positions, facts)
        positions = Games.of(self.rules, all_positions)[order]
        first_game = numbers.start + 1  # The arrays count games from 1.
        arrays = arrays_of(positions.raw, facts[order], first_game, self.layout)._asdict()
        if self.with_values:
            arrays["values"] = self.layout.encoder.by_action(positions, values[order])
        if self.with_states:
            arrays["states"] = positions.states()
        return arrays

    def _play(self, games: Games, first_number: int) -> NDArray[np.float32]:
        """Finish the games in place.

        If they are wanted, it returns the agent's values by decision and card. The decisions come
        game by game, each game's in the order of play.
        """
        player = self.agent.fresh()
        player.check_rules(self.rules)
        epsilon_keys = branches(self.deals.rng_key("slips"), first_number, len(games))
        global_seed = int(branch(self.deals.rng_key("globals"), first_number))
        # Each list starts with an empty array, so that there is always something to join.
        rows_by_step = [np.empty(0, np.int64)]
        values_by_step = [np.empty((0, DECK_SIZE), np.float32)]
        with running([player], global_seed):
            while not games.is_over.all():
                rows = np.flatnonzero(~games.is_over)
                cards = np.zeros(len(games), np.int64)
                if self.with_values:
                    cards[rows], values = player.choose_and_value(games, rows=rows)
                    rows_by_step.append(rows)
                    values_by_step.append(values)
                else:
                    cards[rows] = player.choose(games, rows=rows)
                games.step(with_random_moves(games, epsilon_keys, self.epsilon, cards))
            if player.sees_the_end:
                for row, seat in np.ndindex(len(games), self.rules.players):
                    player.finish(games, row, seat)
        by_game = np.argsort(np.concatenate(rows_by_step), kind="stable")
        return np.concatenate(values_by_step)[by_game]

    def check_fits(self, decisions: int, space: int, place: str) -> None:
        """Refuse more decisions than fit in so many bytes. `place` says whose bytes they are."""
        empty_arrays = self.arrays(range(0)).values()
        row_bytes = sum(array.itemsize * math.prod(array.shape[1:]) for array in empty_arrays)
        most = space // row_bytes
        if decisions > most:
            raise ValueError(
                f"decisions must be at most {most:,}, not {decisions:,}: no more fit in the "
                f"{space / 1e9:,.1f} GB of {place}"
            )


def generate(
    agent: AgentLike,
    decisions: int = 100_000,
    *,
    epsilon: float = 0.0,
    seed: Seed = 0,
    out: StrPath | None = None,
    values: bool = False,
    state: bool = False,
    rules: RulesLike = None,
    reward: str = "final",
    encoding: str = CARDS,
    history: bool = False,
    features: bool = False,
    planes: bool = False,
    workers: int | None = None,
    progress: bool | None = None,
) -> Any:
    """Let an agent play every seat of new deals, each once, and return `OfflineArrays` of it.

    Args:
        agent: An agent, its class, its name, or the path of a stored one.
        decisions: Whole games are added until there are at least so many rows. They must fit in
            memory, or with `out` on the disk.
        epsilon: The chance that any legal card is played in place of the agent's.
        seed: Which deals. They are never those of training or of the arena.
        out: A new folder. The arrays then go there in `.npz` pieces, whose paths are returned.
        values: Add `values`: the agent's value for each action, and -inf where one is illegal.
        state: Add `states`, as `BatchEnv(state=True)` gives them.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        reward: As in the environments.
        encoding: "cards" or "menu".
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.
        planes: Add the card planes to the menu.
        workers: How many cores to use. It never changes the result.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> generate("counter", decisions=100, encoding="menu", values=True).values.shape[1]
    6
    """
    rules = as_rules(rules)
    decisions = whole_number("decisions", decisions, 1, MOST_DEALS)
    layout = Layout(
        players=rules.players, encoding=encoding, history=history, features=features, planes=planes
    )
    recipe = _Recipe(
        epsilon=real_number("epsilon", epsilon, 0, 1),
        with_values=flag("values", values),
        with_states=flag("state", state),
        deals=Deals.of(seed, "generation"),
        agent=as_player(agent),
        rules=rules,
        layout=layout,
        reward=reward_code(reward),
    )
    chunks = _play_chunks(recipe, decisions, workers, progress)  # Nothing is played yet.
    if out is None:
        memory = psutil.virtual_memory().total
        recipe.check_fits(decisions, memory, "memory; give `out` to write them to a folder")
        return OfflineArrays.of(_join(list(chunks)))

    folder = as_path(out)
    if not _is_new_or_empty(folder):
        raise FileExistsError(f"{out} is not a new or empty folder; choose another")
    recipe.check_fits(decisions, _free_space(folder), f"free space for {out}")
    description = {
        **reports.heading("dataset", rules=rules, seed=recipe.deals.seed, agent=recipe.agent.name),
        "format_version": DATA_SETS.version,
        "cheats": recipe.agent.cheats,
        "epsilon": recipe.epsilon,
        "reward": reward,
        **asdict(layout),
        "wanted": decisions,
    }
    pieces = _write_pieces(chunks, folder, description)
    return [Path(out).expanduser() / name for name in pieces]


def _play_chunks(
    recipe: _Recipe, decisions: int, workers: int | None, progress: bool | None
) -> Iterator[Arrays]:
    """The arrays of each chunk in turn, up to the end of the game with the last wanted decision."""
    most_games = math.ceil(decisions / TURNS)  # Each turn has at least one decision.
    chunk_games = _SLOW_CHUNK_GAMES if Workload([recipe.agent]).is_slow else _CHUNK_GAMES
    firsts = range(0, most_games, chunk_games)
    tasks = (range(first, min(first + chunk_games, most_games)) for first in firsts)
    decisions_left = decisions
    with (
        Workers.for_players([recipe.agent], workers) as pool,
        progress_bar("generating", decisions, progress, unit=" decisions") as bar,
    ):
        for arrays in pool.map(recipe.arrays, tasks, len(firsts)):
            game_of_row = arrays["games"]
            wanted = min(decisions_left, len(game_of_row))
            last_game = game_of_row[wanted - 1]
            rows = int(np.searchsorted(game_of_row, last_game, "right"))
            yield {name: array[:rows] for name, array in arrays.items()}
            bar.update(wanted)
            decisions_left -= wanted
            if decisions_left == 0:
                return


def _join(chunks: list[Arrays]) -> Arrays:
    """The chunks end to end. It empties them, so that at most one array is in RAM twice."""
    names = list(chunks[0])
    return {name: np.concatenate([chunk.pop(name) for chunk in chunks]) for name in names}


def _is_new_or_empty(folder: Path) -> bool:
    if not folder.exists():
        return True
    return folder.is_dir() and not any(folder.iterdir())


def _free_space(folder: Path) -> int:
    """The free bytes on the disk of a folder, which need not exist yet."""
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    return shutil.disk_usage(nearest).free


def _write_pieces(chunks: Iterator[Arrays], folder: Path, description: dict[str, Any]) -> list[str]:
    """Write the chunks to a folder in pieces, and return the names of those.

    The description is written again after each piece, so an interrupted run leaves a smaller data
    set that is whole.
    """
    folder.mkdir(parents=True, exist_ok=True)
    pieces: list[str] = []
    unwritten: list[Arrays] = []
    rows = 0
    rows_written = 0
    for chunk in chunks:
        unwritten.append(chunk)
        rows += len(chunk["games"])
        is_complete = rows >= description["wanted"]
        if not is_complete and rows - rows_written < _PIECE_ROWS:
            continue

        arrays = _join(unwritten)
        name = f"part-{len(pieces):05}.npz"
        with open_atomically(folder / name) as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]
        pieces.append(name)
        unwritten = []
        rows_written = rows

        so_far = {
            "decisions": rows,
            "games": int(arrays["games"][-1]),
            "complete": is_complete,
            "pieces": pieces,
        }
        write_atomically(folder / DESCRIPTION, json.dumps(description | so_far, indent=2) + "\n")
    return pieces
