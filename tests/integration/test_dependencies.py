"""pyproject.toml declares what the three packages import, and nothing else."""

import ast
import itertools
import re
import sys
import tomllib
from pathlib import Path

from redpoint_env import __version__

ROOT = Path(__file__).parents[2]
CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = [
    ROOT / path for path in CONFIG["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
]
# Modules that need a distribution of another name.
DISTRIBUTIONS = {
    "torch.utils.tensorboard": "tensorboard",
    "PIL": "pillow",
    "pyspiel": "open-spiel",
    "traitlets": "anywidget",
    "IPython.display": "anywidget",
}
# What our libraries need for the way that we use them: loky to end its workers, and pandas to
# write Markdown.
FOR_OTHERS = {"psutil", "tabulate"}


def imported_modules():
    for package in PACKAGES:
        for path in package.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module
                elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "require":
                    yield node.args[0].value


def test_the_dependencies_are_what_the_packages_import():
    at_hand = sys.stdlib_module_names | {package.name for package in PACKAGES}
    needed = set()
    for module in imported_modules():
        top = module.partition(".")[0]
        if top not in at_hand:
            needed.add(DISTRIBUTIONS.get(module, top.replace("_", "-")))
    project = CONFIG["project"]
    extras = [
        project["optional-dependencies"][name] for name in ("onnx", "openspiel", "ray", "widget")
    ]
    declared = itertools.chain(project["dependencies"], *extras)
    assert needed | FOR_OTHERS == {re.match(r"[\w-]+", requirement)[0] for requirement in declared}


def test_the_citation_names_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
