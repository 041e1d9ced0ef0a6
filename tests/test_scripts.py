"""The set-up scripts' decisions, in a clone whose commands are noted and not run."""

import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


class Clone:
    def __init__(self, folder, monkeypatch):
        self.root, self.commands = folder.resolve() / "a clone", []
        self.refused = ["nvidia-smi", "show torch"]
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        shutil.copy(ROOT / "pyproject.toml", self.root)
        monkeypatch.chdir(self.root)
        monkeypatch.syspath_prepend(self.root / "scripts")
        monkeypatch.setattr(sys, "platform", "linux")
        monkeypatch.setattr(sys, "argv", [])
        monkeypatch.setattr(os, "environ", {"PATH": ""})
        monkeypatch.setattr(os, "execv", lambda _, command: sys.exit(self._call(command)))
        monkeypatch.setattr(subprocess, "call", self._call)
        monkeypatch.setattr("signal.signal", lambda *_: None)

    def _call(self, command, **_):
        venv = self.root / ".venv"
        self.commands.append(" ".join(command).replace(f"{self.root}{os.sep}", ""))
        if command[0].startswith(str(venv)) and not venv.exists():
            raise FileNotFoundError
        if command[1:3] == ["-m", "venv"]:
            venv.mkdir(exist_ok=True)
            (venv / "pyvenv.cfg").touch()
        if command[1] == "train":
            Path(command[3]).mkdir(parents=True, exist_ok=True)
        return int(any(words in self.commands[-1] for words in self.refused))

    def run(self, script, *arguments):
        """Its exit status, or its error."""
        self.commands, sys.argv[:] = [], [script, *arguments]
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(f"scripts/{script}", run_name="__main__")
        del sys.modules["set_up"]
        return stop.value.code

    @property
    def installs(self):
        return [line for line in self.commands if " install " in line]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    return Clone(tmp_path, monkeypatch)


def test_each_quickstart_gets_a_folder_of_its_own_and_resume_takes_the_latest(clone):
    for arguments, folder in [("--resume", ""), ("--seed 1", "-2"), ("--resume", "-2")]:
        assert clone.run("quickstart.py", *arguments.split()) == 0
        assert clone.commands[-1].endswith(f"train --out runs/quickstart{folder} {arguments}")


def test_set_up_is_done_once_and_again_when_the_dependencies_change(clone):
    assert clone.run("test.py") == 0
    assert clone.installs[-1].endswith("a clone[test]")
    for script in ("test.py", "quickstart.py"):
        assert clone.run(script) == 0
        assert clone.installs == []
    (clone.root / "pyproject.toml").write_text("changed")
    clone.run("quickstart.py")
    assert clone.installs[-1].endswith("a clone")
    clone.run("test.py")
    assert clone.installs[-1].endswith("a clone[test]")


def test_a_failed_set_up_stops_the_script_and_is_tried_again(clone):
    clone.refused.append("--editable")
    assert "pip failed" in clone.run("quickstart.py")
    assert not Path("runs").exists()
    clone.refused.pop()
    assert clone.run("quickstart.py") == 0
    assert "--editable" in clone.installs[-1]


@pytest.mark.parametrize(("platform", "folder"), [("linux", "bin"), ("win32", "Scripts")])
def test_the_tests_run_in_the_environment_and_give_their_status(clone, platform, folder):
    sys.platform = platform
    clone.refused.append("-m pytest")
    assert clone.run("test.py", "-x") == 1
    python, *arguments = clone.commands[-1].split()
    assert (Path(python).parts, arguments[-1]) == ((".venv", folder, "python"), "-x")


@pytest.mark.parametrize(
    ("platform", "has_gpu", "tries"),
    [("linux", False, 1), ("linux", True, 0), ("darwin", False, 0), ("win32", False, 0)],
)
def test_the_cpu_build_of_torch_is_for_linux_without_a_gpu(clone, platform, has_gpu, tries):
    sys.platform = platform
    if has_gpu:
        clone.refused.remove("nvidia-smi")
    assert clone.run("quickstart.py") == 0
    assert sum("+cpu" in line for line in clone.installs) == tries


def test_torch_comes_from_pips_indexes_then_the_cpu_index_then_as_the_default(clone, capsys):
    os.environ["TORCH_INDEX"] = "file:///wheels"
    clone.refused.append("+cpu")
    assert clone.run("quickstart.py") == 0
    assert "default build" in capsys.readouterr().err
    first, second, project = clone.installs
    assert "--index-url" not in first
    assert "--index-url file:///wheels" in second
    assert "--editable" in project


def test_an_unsuitable_python_looks_for_another_and_names_those_that_would_do(clone, monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 9, 6))
    clone.refused.append("python3.1")
    assert "needs Python 3.11 to 3.14" in clone.run("test.py")
    assert not Path(".venv").exists()
    clone.refused[-1] = "python3.14"
    assert clone.run("test.py") == 0
    assert "python3.13 -m venv .venv" in clone.commands


def test_set_up_is_done_again_when_another_tool_has_removed_what_it_installed(clone):
    clone.run("test.py")
    clone.refused.append("find_spec('xdist')")
    assert clone.run("test.py") == 0
    assert clone.installs[-1].endswith("a clone[test]")


@pytest.fixture
def found(clone):
    """A .venv that something else made."""
    (clone.root / ".venv").mkdir()
    (settings := clone.root / ".venv/pyvenv.cfg").write_text("home = elsewhere")
    yield
    assert settings.read_text() == "home = elsewhere"
    assert not [line for line in clone.commands if "-m venv" in line]


def test_an_environment_without_pip_is_given_it_and_is_not_made_again(clone, found):
    clone.refused.append("check --version")
    assert clone.run("quickstart.py") == 0
    assert sum("python -m ensurepip" in line for line in clone.commands) == 1


@pytest.mark.parametrize(
    ("refused", "cause"),
    [
        (["-c pass"], "no Python that runs here"),
        (["version_info"], "is not 3.11 to 3.14"),
        (["check --version", "ensurepip"], "has no pip"),
    ],
)
def test_an_environment_that_will_not_do_is_left_as_it_is(clone, found, refused, cause):
    clone.refused += refused
    assert cause in clone.run("quickstart.py")
    assert clone.installs == []


def test_an_environment_that_could_not_be_made_is_not_left_half_made(clone):
    clone.refused.append("-m venv")
    assert "could not make" in clone.run("quickstart.py")
    assert not Path(".venv").exists()


def test_the_scripts_take_the_pythons_that_the_project_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versions = runpy.run_path(str(ROOT / "scripts/set_up.py"))["PYTHONS"]
    assert project["requires-python"] == f">={versions[0]},<3.{int(versions[-1][2:]) + 1}"
    assert [each.split()[-1] for each in project["classifiers"] if "Python" in each] == versions
