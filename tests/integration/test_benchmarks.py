"""Every benchmark runs in miniature, and prints figures of the right form and sign.

Most run in this process, as `python benchmarks/NAME.py` would, so that torch is imported once.
"""

import importlib
import math
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

from redpoint_training.benchmarking import one_run, suite

ROOT = Path(__file__).parents[2]
BENCHMARKS = ROOT / "benchmarks"
# These have no `main`. The scripts that import them run them.
SHARED_MODULES = {
    "measuring",
    "speed_loops",
    "speed_ours",
    "speed_peers",
    "speed_report",
    "speed_rows",
}
# CI does not install benchmarks/requirements.txt, so these rows of speed.py are not run.
NEEDS_RLCARD_OR_PGX = {"zoo_leduc", "rlcard_leduc", "rlcard_gin", "pgx", "pgx_two"}

NUMBER = r"\d[\d,.]*"
FIGURE = rf"[-+−]{NUMBER} ± {NUMBER}"
GAIN = rf"\+{NUMBER} ± {NUMBER}"
LOSS = rf"−{NUMBER} ± {NUMBER}"
SHORTEST_RUN = "--steps 500 --rounds 1 --validation-deals 2 --eval-deals 2"

# A command line for each miniature, and a pattern for each line that it must print.
MINIATURES = {
    "agreement.py --deals 1": [r"agree under all 324 sets of rules", r" 324 deals$"],
    "arena.py --repeats 2 --long-run 1000": [
        rf"counter: 2: {NUMBER}%, 5: {NUMBER}%, 30: {NUMBER}%, 200: {NUMBER}%",
        rf"counter: 2: {NUMBER}%, 4: {NUMBER}%, 30: {NUMBER}%",
        rf"counter with random cards: 2: {NUMBER}%",
        r"a table of four agents: 2: 100.0%",
        r"two equal mixes: 2048: 100.0%",
        r"divides the variance by [12]\.\d\d",
        rf"{NUMBER} games a second",
    ],
    "baselines.py --quick --only deep_monte_carlo ppo_mlp ppo_rank --workers 1": [
        rf"^{name}: a quick trial" for name in ("deep_monte_carlo", "ppo_mlp", "ppo_rank")
    ],
    "calibration.py --games 2 --vs greedy untold": [
        rf"`greedy` \| {FIGURE} \(\d+ cards\)",
        r"`untold` \|.* cards",
    ],
    "judge.py --rules players=2 --positions 2 --worlds 100": [
        rf"`players=2` \| {NUMBER} \| {NUMBER} \| {NUMBER} s"
    ],
    "leaderboard.py --share 0.0006 --workers 1": [
        rf"`pimc` \| {NUMBER} µs",
        rf"`default` \| 60 \| {GAIN} \| {GAIN}",
        rf"`players=2,capture=optional` \| 2 \| {FIGURE}",
    ],
    "league.py --seeds 1 --steps 20000 --deals 4": [
        r"league-20000-0.zip took",
        rf"`expert:worlds=0` \| {FIGURE} \| {FIGURE} \| {FIGURE}",
    ],
    "learners.py --seeds 1 --steps 0 --deals 20 --games 10": [
        rf"\| SelfPlayPPO \| 0 \| {FIGURE}",
        rf"\| MaskablePPO on `RedPoint-v0` \| 0 \| {LOSS}",
        rf"tictactoe_v3, SelfPlayPPO loses {NUMBER}%",
    ],
    "learners.py --only tuned --seeds 2 --steps 1 --deals 4": [
        r"tuned-1-1.zip took",
        rf"\| 1 \| {FIGURE} \| \S+, \S+ \|",
    ],
    "move_limit.py --deals 4 --repeats 1": [rf"keeps {NUMBER} of its speed"],
    "open_spiel_agents.py cfr --endgames red-fives --iterations 1": [
        rf"red-fives: exploitability {NUMBER} after 1 iterations"
    ],
    "open_spiel_agents.py ismcts --simulations 2 --deals 2": [rf"ISMCTS .*: {FIGURE}"],
    "open_spiel_agents.py policy_gradient --episodes 20 --deals 2": [
        rf"policy gradient .*: {FIGURE}"
    ],
    "reading.py strength --vs counter --deals 2 --rules default --workers 1": [
        rf"reader scores {FIGURE}",
        rf"priced, it is {FIGURE} ahead of expert:worlds=0",
        rf"in the arena, it is {FIGURE} ahead of expert",
    ],
    "reading.py timing --deals 1 --rules default": [r"\d+ ms on average, and \d+ ms at most"],
    "reading.py real_play --deals 2 --workers 1": [rf"priced, it is {GAIN} ahead of counter"],
    "reading.py giveaways --vs greedy --deals 2 --workers 1": [rf"`greedy` \| {GAIN}"],
    "recipes.py search --steps 0 --deals 2": [rf"the search's gain \| {FIGURE}"],
    "recipes.py cloning --seeds 1 --updates 2 --steps 0 --deals 50": [
        rf"the teacher \| {GAIN}",
        r"PPO's gain \| \+0.00",
    ],
    "records.py --deals 50 --decisions 1000": [r"read 200 of 200 games", r"generated 1,000"],
    "search.py --timed-deals 1 --repeats 1 --deals 2": [
        rf"takes {NUMBER} times as long as pimc",
        rf"it is {FIGURE} points a game ahead",
    ],
    f"training.py '{SHORTEST_RUN}' --deals 4 --no-warm-up": [rf"\d+ s \| \d+ s \| {FIGURE}"],
}
OPTIONAL_MODULES = {"open_spiel_agents.py": "pyspiel", "learners.py": "pygame"}
TESTED_APART = {"speed", "startup"}


@pytest.fixture(autouse=True)
def _as_a_script_would_run(tmp_path, monkeypatch):
    """Put the benchmarks on the path, in an empty folder, and undo what they set in torch."""
    monkeypatch.syspath_prepend(BENCHMARKS)
    monkeypatch.chdir(tmp_path)
    distribution = torch.distributions.Distribution
    monkeypatch.setattr(distribution, "_validate_args", distribution._validate_args)
    one_rollout = suite.Size(seeds=1, budget=100, deals=100, curve_deals=2, giveaway_deals=2)
    monkeypatch.setattr(suite, "QUICK", one_rollout)
    monkeypatch.setattr(one_run._Run, "_giveaway", lambda *_: None)  # Reading a network is slow.
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


def test_every_benchmark_has_a_miniature():
    scripts = {Path(command.split()[0]).stem for command in MINIATURES} | TESTED_APART
    assert {path.stem for path in BENCHMARKS.glob("*.py")} == scripts | SHARED_MODULES


def test_every_benchmark_is_named_in_the_docs():
    pages = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    scripts = {path.stem for path in BENCHMARKS.glob("*.py")} - SHARED_MODULES
    assert set(re.findall(r"benchmarks/(\w+)\.py", pages)) == scripts


@pytest.mark.parametrize("command", MINIATURES)
def test_a_benchmark_prints_its_figures(command, monkeypatch, capsys):
    script, *arguments = shlex.split(command)
    if script in OPTIONAL_MODULES:
        pytest.importorskip(OPTIONAL_MODULES[script])
    monkeypatch.setattr(sys, "argv", [script, *arguments])
    runpy.run_path(str(BENCHMARKS / script), run_name="__main__")
    output = capsys.readouterr().out
    for pattern in MINIATURES[command]:
        assert re.search(pattern, output, re.MULTILINE), output


def test_every_row_of_the_training_table_is_a_command_that_parses(monkeypatch):
    from redpoint_training import cli
    from redpoint_training.cli import train

    monkeypatch.setattr(train, "run", lambda options: None)
    script = runpy.run_path(str(BENCHMARKS / "training.py"))
    for flags in script["ROWS"]:
        assert cli.main(["train", *shlex.split(flags), *script["WARM_UP"], "--out", "run"]) == 0


def test_startup_times_each_of_its_commands(monkeypatch, capsys):
    """To compile everything afresh would take a minute, so the commands use the usual cache."""
    measuring = importlib.import_module("measuring")
    startup = importlib.import_module("startup")
    times = {
        tuple(arguments): measuring.time_python(arguments)
        for arguments in startup.COMMANDS.values()
    }
    monkeypatch.setattr(startup, "time_python", lambda arguments, _: times[tuple(arguments)])
    monkeypatch.setattr(sys, "argv", ["startup.py"])
    startup.main()
    rows = re.findall(rf"\| (\w+) \| {NUMBER} s \| {NUMBER} s \|", capsys.readouterr().out)
    assert rows == list(startup.COMMANDS)


def test_speed_times_a_row_in_a_process_of_its_own():
    command = [sys.executable, BENCHMARKS / "speed.py", "--short", "--only", "aec"]
    output = subprocess.check_output(command, text=True)
    assert re.search(rf"`redpoint_v0` \| 736 int8 \| 1 \| {NUMBER} steps", output), output


def test_speed_runs_each_row_and_writes_its_page(tmp_path, monkeypatch):
    pytest.importorskip("pyspiel")
    pytest.importorskip("pygame")
    speed = importlib.import_module("speed")
    loops = importlib.import_module("speed_loops")
    startup = importlib.import_module("startup")
    times = importlib.import_module("measuring").Times

    speeds = dict.fromkeys(NEEDS_RLCARD_OR_PGX, loops.Speed(1e4, "none", 1))
    for name in speed.ROWS.keys() - NEEDS_RLCARD_OR_PGX:
        smallest_loop = next(speed.ROWS[name].make_loops())
        speeds[name] = loops.time_loop(smallest_loop, 0.001, time.perf_counter)
    assert all(0 < each.rate < math.inf for each in speeds.values())

    # The tests above start new processes. Here that would only take time.
    monkeypatch.setattr(speed, "in_new_process", lambda measure, *arguments: measure(*arguments))
    monkeypatch.setattr(startup, "time_python", lambda *_: times(wall=1.0, processor=1.0))
    effort = speed.Effort(timings=1, deals=10_000, ppo_steps=1, starts=1)
    costs = speed.measure_costs(effort, time.perf_counter)
    assert 0 < costs.ppo_share < 1
    assert 200 < costs.bytes_a_deal < costs.bytes_with_opponents < 400

    shutil.copy(ROOT / "docs/speed.md", tmp_path)
    text = speed.summary(speeds, costs, "a command")
    speed.write_docs(speeds, text, tmp_path)
    page = (tmp_path / "speed.md").read_text("utf-8")
    assert page.startswith("# Speed")
    assert text in page
    assert page.count("Measured by") == 1
    assert (tmp_path / "images/speed.png").read_bytes().startswith(b"\x89PNG")
