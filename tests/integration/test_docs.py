"""The README and the docs: their Python runs, their commands parse and their links resolve."""

import importlib
import itertools
import os
import re
import runpy
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from urllib.parse import unquote

import pytest

from redpoint_env import FEATURE_NAMES
from redpoint_training import cli

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(
    r"""
    \]\(([^)\s]+)                        # [text](address)
    | \b(?:src|srcset|href)="([^"]+)"    # An attribute in HTML.
    | ^\[[^\]]+\]:[ ](\S+)               # [name]: address
    """,
    re.MULTILINE | re.VERBOSE,
)
REPOSITORY_FILE = re.compile(r"(\./)?(\.ci|benchmarks|examples|scripts|tests)/[\w./-]*")
# What may stand before a command's name: a variable's setting, or the `do` of a loop.
COMMAND_PREFIX = re.compile(r"[A-Z_]+=|do$")


def blocks(page, language):
    """Each fenced block in a language, as the number of lines before it and its text."""
    text = page.read_text("utf-8")
    for block in FENCE.finditer(text):
        if block[1] == language:
            yield text.count("\n", 0, block.start(2)), textwrap.dedent(block[2])


def is_shell_operator(word):
    return set(word) <= set("&|;<>")


def commands(page):
    """The words of each command in the `sh` blocks, split at pipes, redirections and the like."""
    for _, block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.shlex(line, posix=True, punctuation_chars=True)
            words.whitespace_split = True
            for is_operator, command in itertools.groupby(words, is_shell_operator):
                if not is_operator:
                    yield list(itertools.dropwhile(COMMAND_PREFIX.match, command))


def redpoint_lines(page):
    """The arguments of each `redpoint` command, counting the one that the quickstart runs."""
    for words in filter(None, commands(page)):
        if Path(words[0]).name == "redpoint":
            yield words[1:]
        elif words[1:2] == ["scripts/quickstart.py"]:
            yield ["train", "--out", "runs/quickstart", *words[2:]]


def prose(page):
    """A page without its fenced blocks."""
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    """What a link may name after `#`: each heading, spelled as GitHub spells it."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def each_page(having=lambda page: [page]):
    """Run a test for each page in which `having` finds something."""
    pages = [page for page in PAGES if list(having(page))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each_page(having=lambda page: blocks(page, "python"))
def test_the_python_of_a_page_runs_in_order(page, tmp_path):
    source = ""
    for lines_before, block in blocks(page, "python"):
        # Blank lines stand for the prose, so that a traceback has the page's line numbers.
        source += "\n" * (lines_before - source.count("\n")) + block
    # Training is cut short here. The benchmarks train at full length.
    source = re.sub(r"\.learn\([\d_]+", ".learn(2048", source)
    script = tmp_path / f"{page.stem}_page.py"
    script.write_text(source, "utf-8")
    result = subprocess.run(
        [sys.executable, script],
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "agg"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert result.returncode == 0, result.stderr


@each_page(having=redpoint_lines)
def test_the_redpoint_commands_of_a_page_parse(page, monkeypatch, capsys):
    for arguments in redpoint_lines(page):
        if arguments and arguments[0] in cli.COMMANDS:
            module = importlib.import_module(f"{cli.__name__}.{arguments[0]}")
            monkeypatch.setattr(module, "run", lambda args: None)
        try:
            status = cli.main(arguments)
        except SystemExit as stop:
            status = stop.code
        assert status == 0, f"redpoint {shlex.join(arguments)}\n{capsys.readouterr().err}"


@each_page(having=commands)
def test_the_files_that_a_pages_commands_name_exist(page):
    named = [word for words in commands(page) for word in words if REPOSITORY_FILE.fullmatch(word)]
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_architecture_names_files_that_exist_and_what_they_define():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    folders = ("redpoint_env", "agents", "training", "tests")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*")]

    def found(name):
        return [path for path in paths if path.as_posix().endswith(f"/{name.rstrip('/')}")]

    assert [name for name in re.findall(r"`(\w+/[\w./]+)`", text) if not found(name)] == []
    for defined, file in re.findall(r"`(\w+)` in `([\w/]+\.py)`", text):
        assert any(defined in path.read_text("utf-8") for path in found(file)), defined


@each_page()
def test_the_links_and_pictures_of_a_page_resolve(page):
    broken = []
    text_without_code = re.sub(r"`[^`]*`", "", prose(page))
    for match in LINK.finditer(text_without_code):
        link = match[match.lastindex]
        is_external = re.match(r"\w+:", link)
        if is_external:
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        has_anchor = bool(anchor) and target.suffix == ".md"
        if not target.exists() or (has_anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_tables_of_columns_are_those_of_the_code():
    script = runpy.run_path(str(ROOT / "scripts/observation_tables.py"))
    page = script["PAGE"].read_text("utf-8")
    assert script["filled"](page) == page
    for columns in script["TABLES"].values():
        assert all(f"`{column.name}`" in page for column in columns)
    code_on_the_page = " ".join(re.findall("`(.*?)`", page))
    words_on_the_page = set(re.findall(r"[a-z\d]+", code_on_the_page))
    words_in_names = {word for name in FEATURE_NAMES for word in name.split("_")}
    assert words_in_names <= words_on_the_page
