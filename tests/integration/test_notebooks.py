"""The notebooks run, and read well without running."""

import re
from pathlib import Path

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

FOLDER = Path(__file__).parents[2] / "notebooks"
NAMES = [
    "1_tour",
    "2_write_a_bot",
    "3_train_an_agent",
    "4_order_rules_and_luck",
    "5_solve_an_endgame",
    "6_population_and_psro",
    "7_enter_the_benchmark",
]
ABSOLUTE_PATH = re.compile(r"(?<![\w/])/\w+/\w+|\b[A-Z]:\\")


@pytest.fixture(params=NAMES)
def notebook(request):
    return nbformat.read(FOLDER / f"{request.param}.ipynb", as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def pictures(notebook):
    kinds = (kind for output in outputs(notebook) for kind in sorted(output.get("data", ())))
    return [kind for kind in kinds if kind.startswith("image/")]


def litter(notebook):
    """Warnings, progress bars and paths."""
    found = [output.text for output in outputs(notebook) if output.get("name") == "stderr"]
    found = [text for text in found if not text.startswith("redpoint: compiling")]
    for output in outputs(notebook):
        found += ABSOLUTE_PATH.findall(output.get("text") or output["data"]["text/plain"])
    return found


def test_no_notebook_is_left_out():
    assert sorted(path.stem for path in FOLDER.glob("*.ipynb")) == NAMES


def test_a_notebook_is_stored_as_one_clean_run_with_its_pictures(notebook):
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1))
    assert pictures(notebook)
    drawn = [each.data for each in outputs(notebook) if "image/svg+xml" in each.get("data", ())]
    assert all("image/png" in each for each in drawn)  # An untrusted notebook shows no SVG.
    assert litter(notebook) == []
    assert len(nbformat.writes(notebook)) < 500_000


def test_the_links_of_a_notebook_resolve(notebook):
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\(([^)#]+)", prose)
    assert [link for link in links if not (FOLDER / link).exists()] == []


def test_a_notebook_runs_to_the_same_pictures_and_leaves_no_file(notebook, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    stored = pictures(notebook)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=1800, startup_timeout=600)
    assert pictures(notebook) == stored
    # A slow machine shows progress bars, which redraw their line.
    assert [text for text in litter(notebook) if "\r" not in text] == []
    assert list(tmp_path.iterdir()) == []
