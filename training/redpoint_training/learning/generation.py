"""Games of one agent against itself, as arrays to learn from."""

import json
import math
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from redpoint_env import AgentLike, Games, Layout, Rules
from redpoint_env.game.cards import DECK_SIZE
from redpoint_env.game.chance import branch, branches
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.rewards import reward_code
from redpoint_env.game.rules import TURNS, RulesLike, as_rules
from redpoint_env.records.arrays import OfflineArrays, arrays_of, by_episode
from redpoint_env.records.decisions import unfolded
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.playing import slipped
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
_PIECE_ROWS = 1 << 16
_GAMES_AT_ONCE, _SLOW_GAMES_AT_ONCE = 512, 32

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class _Recipe:
    agent: Player
    rules: Rules
    deals: Deals
    layout: Layout
    reward: int
    epsilon: float
    values: bool
    state: bool

    def arrays(self, numbers: range) -> Arrays:
        games = self.deals.games(self.rules, numbers.start, len(numbers))
        values = self._play(games, numbers.start)
        positions, facts = unfolded(games.raw, self.reward)
        rows = by_episode(positions, facts)
        asked = Games.of(self.rules, positions)[rows]
        arrays = arrays_of(asked.raw, facts[rows], numbers.start + 1, self.layout)._asdict()
        if self.values:
            arrays["values"] = self.layout.encoder.by_action(asked, values[rows])
        if self.state:
            arrays["states"] = asked.states()
        return arrays

    def _play(self, games: Games, first: int) -> np.ndarray:
        """Finish the games. On request, return the values of their decisions, game by game."""
        player = self.agent.fresh()
        player.check_rules(self.rules)
        rng_keys = branches(self.deals.key("slips"), first, len(games))
        owners, values = [np.empty(0, np.int64)], [np.empty((0, DECK_SIZE), np.float32)]
        with running([player], int(branch(self.deals.key("globals"), first))):
            while len(rows := np.flatnonzero(~games.is_over)):
                cards = np.zeros(len(games), np.int64)
                if self.values:
                    cards[rows], rated = player.choose_and_value(games, rows=rows)
                    owners.append(rows)
                    values.append(rated)
                else:
                    cards[rows] = player.choose(games, rows=rows)
                games.step(slipped(games, rng_keys, self.epsilon, cards))
            for row, seat in np.ndindex(
                len(games) if player.sees_the_end else 0, self.rules.players
            ):
                player.finish(games, row, seat)
        return np.concatenate(values)[np.argsort(np.concatenate(owners), kind="stable")]

    def check_room(self, decisions: int, room: int, place: str) -> None:
        arrays = self.arrays(range(0)).values()
        most = room // sum(each.itemsize * math.prod(each.shape[1:]) for each in arrays)
        if decisions > most:
            raise ValueError(
                f"decisions must be at most {most:,}, not {decisions:,}: no more fit in the "
                f"{room / 1e9:,.1f} GB of {place}"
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
    rules, decisions = as_rules(rules), whole_number("decisions", decisions, 1, MOST_DEALS)
    extras = {"history": history, "features": features, "planes": planes}
    layout = Layout(players=rules.players, encoding=encoding, **extras)
    options = real_number("epsilon", epsilon, 0, 1), flag("values", values), flag("state", state)
    source = Deals.of(seed, "generation")
    recipe = _Recipe(as_player(agent), rules, source, layout, reward_code(reward), *options)
    blocks = _blocks(recipe, decisions, workers, progress)
    if out is None:
        memory = psutil.virtual_memory().total
        recipe.check_room(decisions, memory, "memory; give `out` to write them to a folder")
        return OfflineArrays.of(_joined(list(blocks)))
    folder = as_path(out)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{out} is not a new or empty folder; choose another")
    disk = shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists()))
    recipe.check_room(decisions, disk.free, f"free space for {out}")
    about = reports.heading("dataset", rules=rules, seed=source.seed, agent=recipe.agent.name)
    about |= {"format_version": DATA_SETS.version, "cheats": recipe.agent.cheats}
    about |= {"epsilon": recipe.epsilon, "reward": reward, **asdict(layout), "wanted": decisions}
    return [Path(out).expanduser() / name for name in _write(blocks, folder, about)]


def _blocks(
    recipe: _Recipe, decisions: int, workers: int | None, progress: bool | None
) -> Iterator[Arrays]:
    most = -(-decisions // TURNS)  # Each turn has a decision.
    size = _SLOW_GAMES_AT_ONCE if Workload([recipe.agent]).is_slow else _GAMES_AT_ONCE
    firsts = range(0, most, size)
    tasks = (range(first, min(first + size, most)) for first in firsts)
    with (
        Workers.for_players([recipe.agent], workers) as pool,
        progress_bar("generating", decisions, progress, unit=" decisions") as bar,
    ):
        for arrays in pool.map(recipe.arrays, tasks, len(firsts)):
            games = arrays["games"]
            wanted = min(decisions, len(games))
            rows = int(np.searchsorted(games, games[wanted - 1], "right"))
            yield {name: array[:rows] for name, array in arrays.items()}
            bar.update(wanted)
            if not (decisions := decisions - wanted):
                return


def _joined(blocks: list[Arrays]) -> Arrays:
    """This empties the blocks, so that no more than one array is in memory twice."""
    return {name: np.concatenate([each.pop(name) for each in blocks]) for name in list(blocks[0])}


def _write(blocks: Iterator[Arrays], folder: Path, about: dict[str, Any]) -> list[str]:
    """The description lists the pieces so far, so an interrupted run leaves a smaller whole set."""
    folder.mkdir(parents=True, exist_ok=True)
    pieces: list[str] = []
    waiting, rows, written = [], 0, 0
    for block in blocks:
        waiting.append(block)
        rows += len(block["games"])
        if (complete := rows >= about["wanted"]) or rows >= written + _PIECE_ROWS:
            arrays: Any = _joined(waiting)
            pieces.append(f"part-{len(pieces):05}.npz")
            with open_atomically(folder / pieces[-1]) as file:
                np.savez(file, **arrays)
            done = {"decisions": rows, "games": int(arrays["games"][-1]), "complete": complete}
            text = json.dumps(about | done | {"pieces": pieces}, indent=2)
            write_atomically(folder / DESCRIPTION, text + "\n")
            waiting, written = [], rows
    return pieces
