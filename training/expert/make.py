"""Train `expert`'s networks by stages.toml, and put them in the package. It resumes if stopped."""

import argparse
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np

from redpoint_agents.expert import NETWORKS
from redpoint_agents.stored.weights import Weights
from redpoint_training import train

MINIATURE = {"steps": 200, "rounds": 2, "validation_deals": 2, "eval_deals": 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=Path("runs/expert"))
    parser.add_argument("--miniature", action="store_true", help="a trial, which stays in --runs")
    args = parser.parse_args()
    stages = tomllib.loads(Path(__file__).with_name("stages.toml").read_text())
    shared, last = stages.pop("all"), {}
    for name, own in stages.items():
        settings = shared | own | (MINIATURE if args.miniature else {})
        settings["start_from"] = last.get(own["start_from"], own["start_from"])
        folder = args.runs / name
        run = train(folder, settings, resume=folder.exists())
        last[name] = folder / "checkpoints" / run.history[-1].file
        print(f"{name}: {run.history[-1].seconds:.0f} s", flush=True)
    for shipped in NETWORKS.glob("players-*"):
        weights = Weights.load(last[shipped.stem])
        halved = {name: tensor.astype(np.float16) for name, tensor in weights.tensors.items()}
        target = args.runs / shipped.name if args.miniature else shipped
        replace(weights, tensors=halved).save(target)


if __name__ == "__main__":
    main()
