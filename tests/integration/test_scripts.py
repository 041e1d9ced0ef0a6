"""The set-up scripts' decisions, in a copy of them whose Python only logs what it is asked."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = {
    "python3": """
        echo "$*" >>"$LOG"
        case "$*" in
            "-m venv "*) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" &&
                cp "$(dirname "$0")/redpoint" "$3/bin/" ;;
            "-m pip show torch") exit 1 ;;
            *${REFUSE:-nothing}*) exit 1 ;;
        esac""",
    "redpoint": 'mkdir -p "$3"; echo "$*"',
    "nvidia-smi": 'test -n "$GPU"',
    "uname": 'echo "${SYSTEM:-Linux}"',
}


class Clone:
    def __init__(self, folder):
        self.root, self.tools, self.log = folder / "a clone", folder / "tools", folder / "log"
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        shutil.copy(ROOT / "pyproject.toml", self.root)
        self.tools.mkdir()
        for name, body in TOOLS.items():
            (self.tools / name).write_text(f"#!/bin/sh\n{body}\n")
            (self.tools / name).chmod(0o755)

    def run(self, script, *arguments, **variables):
        self.log.write_text("")
        path = f"{self.tools}{os.pathsep}{os.defpath}"
        return subprocess.run(
            [f"scripts/{script}", *arguments],
            cwd=self.root,
            env={"PATH": path, "LOG": str(self.log), **variables},
            capture_output=True,
            text=True,
        )

    @property
    def installs(self):
        return [line for line in self.log.read_text().splitlines() if "pip install" in line]


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_each_quickstart_gets_a_folder_of_its_own_and_resume_takes_the_latest(clone):
    assert clone.run("quickstart.sh").stdout == "train --out runs/quickstart\n"
    second = clone.run("quickstart.sh", "--seed", "1")
    assert second.stdout == "train --out runs/quickstart-2 --seed 1\n"
    resumed = clone.run("quickstart.sh", "--resume")
    assert resumed.stdout == "train --out runs/quickstart-2 --resume\n"


def test_set_up_is_done_once_and_again_when_the_dependencies_change(clone):
    assert clone.run("test.sh").returncode == 0
    assert clone.installs[-1].endswith("a clone[test]")
    for script in ("test.sh", "quickstart.sh"):
        assert clone.run(script).returncode == 0
        assert clone.installs == []
    (clone.root / "pyproject.toml").write_text("changed")
    clone.run("quickstart.sh")
    assert clone.installs[-1].endswith("a clone")


def test_a_failed_set_up_stops_the_script_and_is_tried_again(clone):
    failed = clone.run("quickstart.sh", REFUSE="--editable")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert clone.run("quickstart.sh").returncode == 0
    assert "--editable" in clone.installs[-1]


@pytest.mark.parametrize(
    ("machine", "tries"), [({}, 1), ({"GPU": "yes"}, 0), ({"SYSTEM": "Darwin"}, 0)]
)
def test_the_cpu_build_of_torch_is_for_linux_without_a_gpu(clone, machine, tries):
    assert clone.run("quickstart.sh", **machine).returncode == 0
    assert sum("+cpu" in line for line in clone.installs) == tries


def test_torch_comes_from_pips_indexes_then_the_cpu_index_then_as_the_default(clone):
    result = clone.run("quickstart.sh", REFUSE="+cpu", TORCH_INDEX="file:///wheels")
    assert result.returncode == 0
    assert "default build" in result.stderr
    first, second, project = clone.installs
    assert "--index-url" not in first
    assert "--index-url file:///wheels" in second
    assert "--editable" in project


def test_an_unsuitable_python_is_named(clone):
    result = clone.run("test.sh", PYTHON="python3", REFUSE="version_info")
    assert result.returncode == 1
    assert "PYTHON=python3 is not a Python 3.11, 3.12 or 3.13" in result.stderr
    assert not (clone.root / ".venv").exists()
