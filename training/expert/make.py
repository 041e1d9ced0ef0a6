"""Train `expert`'s networks by stages.toml, and put them in the package. It resumes if stopped."""

import argparse
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np

from redpoint_agents.expert import NETWORKS
from redpoint_agents.stored.weights import Weights
from redpoint_training import train

STAGES = Path(__file__).with_name("stages.toml")
MINIATURE = {"steps": 200, "rounds": 2, "validation_deals": 2, "eval_deals": 2}


def train_stages(runs: Path, miniature: bool) -> dict[str, Path]:
    """Train each stage in a folder of its own, and return each one's last checkpoint."""
    stages = tomllib.loads(STAGES.read_text())
    shared_settings = stages.pop("all")
    last_checkpoints: dict[str, Path] = {}
    for name, own_settings in stages.items():
        settings = shared_settings | own_settings
        if miniature:
            settings |= MINIATURE
        start = own_settings["start_from"]  # An earlier stage, or else a built-in agent.
        settings["start_from"] = last_checkpoints.get(start, start)
        folder = runs / name
        run = train(folder, settings, resume=folder.exists())
        last_round = run.history[-1]
        last_checkpoints[name] = folder / "checkpoints" / last_round.file
        print(f"{name}: {last_round.seconds:.0f} s", flush=True)
    return last_checkpoints


def save_in_half_precision(checkpoint: Path, target: Path) -> None:
    weights = Weights.load(checkpoint)
    tensors = {name: tensor.astype(np.float16) for name, tensor in weights.tensors.items()}
    replace(weights, tensors=tensors).save(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=Path("runs/expert"))
    parser.add_argument("--miniature", action="store_true", help="a trial, which stays in --runs")
    args = parser.parse_args()
    last_checkpoints = train_stages(args.runs, args.miniature)
    for shipped in NETWORKS.glob("players-*"):  # Each is named for the stage that makes it.
        target = args.runs / shipped.name if args.miniature else shipped
        save_in_half_precision(last_checkpoints[shipped.stem], target)


if __name__ == "__main__":
    main()
