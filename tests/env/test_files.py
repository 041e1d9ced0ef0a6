"""Users' paths, and writing whole files."""

import os
import time
from pathlib import Path

import pytest

from redpoint_env.util.files import as_path, write_atomically


def test_a_tilde_is_the_home_folder_for_every_writer(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write_atomically("~/notes.txt", "kept")
    assert (tmp_path / "notes.txt").read_text() == as_path("~/notes.txt").read_text() == "kept"


def test_a_path_stays_the_same_when_the_working_folder_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = as_path("~no-such-user.csv")
    monkeypatch.chdir(tmp_path.parent)
    assert path == tmp_path / "~no-such-user.csv"


@pytest.mark.parametrize(("refusals", "content"), [(3, "new"), (100, "old")])
def test_a_writer_waits_a_while_for_a_reader_on_windows(tmp_path, monkeypatch, refusals, content):
    (path := tmp_path / "best").write_text("old")
    pauses = []

    def replace(draft, target):
        if len(pauses) < refusals:
            error = PermissionError(13, "Access is denied")
            error.winerror = 5
            raise error
        os.replace(draft, target)

    monkeypatch.setattr(time, "sleep", pauses.append)
    monkeypatch.setattr(Path, "replace", replace)
    try:
        write_atomically(path, "new")
    except PermissionError:
        assert content == "old"
    assert (os.listdir(tmp_path), path.read_text()) == (["best"], content)
    assert 0 < sum(pauses) < 10
