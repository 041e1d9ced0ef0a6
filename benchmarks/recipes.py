"""What the recipes in docs/recipes.md gain. It runs the page's own code.

Models are kept under --out, so the script goes on where it stopped.
"""

import argparse
import ast
import re
from collections.abc import Callable
from pathlib import Path

import torch
from learners import USUAL_STEPS, trained
from measuring import FRESH_SEED, NETWORK, figure, print_heading, print_row

from redpoint_agents import make
from redpoint_training import Group, compare, evaluate

PAGE = Path(__file__).resolve().parents[1] / "docs" / "recipes.md"
ARENA = {"seed": FRESH_SEED, "workers": 1, "progress": False}


def from_the_page(name: str) -> Callable:
    """A class or a function of the page. Only imports and definitions are run to get it."""
    namespace: dict[str, Callable] = {}
    for source in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        module = ast.parse(source)
        module.body = [
            statement
            for statement in module.body
            if isinstance(statement, ast.Import | ast.ImportFrom | ast.ClassDef | ast.FunctionDef)
        ]
        exec(compile(module, PAGE, "exec"), namespace)
        if name in namespace:
            return namespace[name]
    raise LookupError(f"{PAGE} does not define {name}")


def search(options: argparse.Namespace) -> None:
    """Compare the page's search with the network beneath it, which `SelfPlayPPO` trains."""
    network = make(trained("self-play", seed=0, steps=options.steps, folder=options.out))
    searching = from_the_page("Search")(network)
    gain = compare(searching, network, deals=options.deals, **ARENA)
    with_search, alone = gain.sides
    print_heading("policy", "against three `greedy`")
    print_row("the network", figure(alone))
    print_row("with the search", figure(with_search))
    print_row("the search's gain", figure(gain))


def cloning(options: argparse.Namespace) -> None:
    """Score the page's clone of `expert`, before and after PPO goes on from it."""
    cloned = from_the_page("cloned")
    clones = []
    clones_after_ppo = []
    for seed in range(options.seeds):
        before = options.out / f"clone-{options.updates}-{seed}.pt"
        after = options.out / f"clone-{options.updates}-ppo-{options.steps}-{seed}.pt"
        if not after.exists():
            model = cloned(seed, options.updates)
            model.policy.save(before)
            model.learn(options.steps).policy.save(after)
        clones.append(before)
        clones_after_ppo.append(after)
    teacher = evaluate(NETWORK, deals=options.deals, **ARENA)
    gain = compare(Group(clones_after_ppo), Group(clones), deals=options.deals, **ARENA)
    after_ppo, before_ppo = gain.sides
    print_heading("policy", "against three `greedy`")
    print_row("the teacher", figure(teacher))
    print_row("its clone", figure(before_ppo))
    print_row("the clone after PPO", figure(after_ppo))
    print_row("PPO's gain", figure(gain))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/learners"))
    recipes = parser.add_subparsers(required=True)

    for_search = recipes.add_parser("search", help=search.__doc__)
    for_search.set_defaults(measure=search)
    for_search.add_argument("--steps", type=int, default=USUAL_STEPS, help="to train the network")
    for_search.add_argument("--deals", type=int, default=500)

    for_cloning = recipes.add_parser("cloning", help=cloning.__doc__)
    for_cloning.set_defaults(measure=cloning)
    for_cloning.add_argument("--seeds", type=int, default=3, help="how many clones")
    for_cloning.add_argument("--updates", type=int, default=2000, help="of cloning")
    for_cloning.add_argument("--steps", type=int, default=1_000_000, help="of PPO")
    for_cloning.add_argument("--deals", type=int, default=10_000)

    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # It changes no result.
    options.measure(options)


if __name__ == "__main__":
    main()
