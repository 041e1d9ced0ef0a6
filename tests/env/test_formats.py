"""Versions of stored formats, and tables for spreadsheets."""

import pytest

from redpoint_env.util.formats import Format
from redpoint_env.util.spreadsheets import save_table

NOTES = Format("notes", (lambda old: [*old, "to 2"], lambda old: [*old, "to 3"]))


def test_stored_content_goes_through_each_later_migration_in_order():
    assert [NOTES.upgraded([], version) for version in (1, 2, 3)] == [
        ["to 2", "to 3"],
        ["to 3"],
        [],
    ]


@pytest.mark.parametrize(
    ("version", "message"), [(4, "newer format .version 4"), (0, "at least 1"), ("1", "whole")]
)
def test_a_version_that_cannot_be_read_is_named_with_its_file(version, message):
    with pytest.raises((ValueError, TypeError), match=f"my.txt.*{message}"):
        NOTES.upgraded([], version, "my.txt")


@pytest.mark.parametrize("start", "=+-@＝＋－＠")
def test_no_text_in_a_table_starts_like_a_formula(start, tmp_path):
    save_table({f"{start}a": [f"{start}1", "plain"], "b": [-1.5, 2]}, tmp_path / "table.csv")
    text = (tmp_path / "table.csv").read_text("utf-8-sig")
    assert text == f"'{start}a,b\n'{start}1,-1.5\nplain,2.0\n"
