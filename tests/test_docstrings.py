"""`help()` tells each public class and function's arguments, with an example that runs."""

import doctest
import importlib
import inspect
import io
import pkgutil
import re
import warnings
from pathlib import Path

import pytest

import release_pins as pins

PACKAGES = ("redpoint_env", "redpoint_agents", "redpoint_training")


def is_importable(module):
    """Those of an extra are tested where it is installed."""
    try:
        return bool(importlib.import_module(module))
    except ImportError as error:
        if "pip install" not in str(error):
            raise
        return False


MODULES = [*PACKAGES] + [
    module.name
    for package in PACKAGES
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    if is_importable(module.name)
]
PUBLIC = {
    thing: None
    for module in map(importlib.import_module, MODULES)
    for thing in (getattr(module, name) for name in getattr(module, "__all__", ()))
    if inspect.isclass(thing) or inspect.isfunction(thing)
} | {pins.named(path): None for path in pins.reference(Path(__file__).parents[1])[1]}
EXAMPLES = [
    test
    for module in MODULES
    for test in doctest.DocTestFinder().find(importlib.import_module(module))
    if test.examples
]


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__name__)
def test_a_public_name_explains_each_argument_and_gives_an_example(thing):
    text, members = thing.__doc__, pins.members(thing)
    assert ">>> " in text
    if not getattr(thing, "_is_protocol", False):
        names = {name for name, _, _ in members.get("()", []) if name[0] != "_"}
        assert names - set(re.findall(r"^ +\**(\w+): ", text, re.MULTILINE)) == set()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_a_docstrings_example_runs(example, tmp_path, monkeypatch):
    assert not any(line.options.get(doctest.SKIP) for line in example.examples), "none is +SKIP"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    module = importlib.import_module(example.globs["__name__"])
    example.globs, report = vars(module).copy(), []
    with warnings.catch_warnings():
        failed, _ = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(
            example, out=report.append
        )
    if missing := re.search(r"(Import|ModuleNotFound)Error: .*pip install.*", "".join(report)):
        pytest.skip(missing[0])
    assert not failed, "".join(report)
