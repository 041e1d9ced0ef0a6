"""CSV files: written with no text that acts as a formula, and read as people save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath, decode, write_atomically
from redpoint_env.util.text import printable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_SEPARATORS = ",;\t|"
_LARGEST_FILE = 1 << 26
_OTHER_MARK = {".": ",", ",": "."}  # Whichever is not the decimal mark may group thousands.


class Row(NamedTuple):
    """A row of a CSV file: the line that it ends on, and its cells by their columns' names."""

    line: int
    cells: dict[str, Any]


def save_table(table: Any, path: StrPath, *, always_mark: bool = False) -> None:
    """Write whatever `pandas.DataFrame` takes, as UTF-8.

    Excel needs a byte order mark to read more than ASCII. A file of ASCII gets none unless asked.
    """
    import pandas as pd

    cells = pd.DataFrame(table).rename(columns=_as_text)
    for place in range(cells.shape[1]):
        if not pd.api.types.is_numeric_dtype(column := cells.iloc[:, place]):
            cells.isetitem(place, column.map(_as_text))
    text = cells.to_csv(index=False, lineterminator="\n")
    write_atomically(path, "\ufeff" * (always_mark or not text.isascii()) + text)


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return "'" * text.lstrip().startswith(_FORMULA_STARTS) + text


def read_table(path: Path, numeric: Sequence[str], rename: Callable[[str], str] = str) -> list[Row]:
    """The rows of a CSV file that have anything in its `numeric` columns, which become floats.

    The header is the first row that names those. Names are put in lower case, and then renamed.
    """
    text = _text_of(path)
    nearest: list[str] = []
    for separator in _SEPARATORS:
        lines = _lines(path, text, separator)
        for place, (_, cells) in enumerate(lines):
            names = [rename(cell.lower()) for cell in cells]
            found = [name for name in numeric if name in names]
            if len(found) == len(numeric):
                rows = _rows_under(path, names, lines[place + 1 :], numeric)
                return _with_numbers(path, rows, numeric, separator)
            nearest = max(nearest, found, key=len)
    missing = ", ".join(name for name in numeric if name not in nearest)
    raise ValueError(f"{path} needs the columns {', '.join(numeric)}; its header lacks {missing}")


def _text_of(path: Path) -> str:
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{path} is over {_LARGEST_FILE:,} bytes, which is too large to read")
    try:
        return decode(path.read_bytes())[0]
    except UnicodeError as error:
        raise ValueError(f"{path} is not UTF-8 text ({error}); save it as CSV UTF-8") from None


def _lines(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, list(map(_plain, cells))) for cells in reader]
    except csv.Error as error:
        raise ValueError(f"{path} is no CSV file: line {reader.line_num}: {error}") from None


def _plain(cell: str) -> str:
    """A cell without its padding, or the mark that keeps it from being taken for a formula."""
    text = cell.strip()
    return text[1:] if text[:1] == "'" and text[1:].startswith(_FORMULA_STARTS) else text


def _rows_under(
    path: Path, names: list[str], lines: list[tuple[int, list[str]]], numeric: Sequence[str]
) -> list[Row]:
    for name in numeric:
        if names.count(name) > 1:
            raise ValueError(f"{path} has two columns called {name}")
    rows = []
    for line, cells in lines:
        if any(cells[len(names) :]):
            raise ValueError(f"line {line} of {path} has more cells than its header's {len(names)}")
        padded = cells + [""] * len(names)
        row = Row(line, {name: cell for name, cell in zip(names, padded, strict=False) if name})
        if any(row.cells[name] for name in numeric):
            rows.append(row)
    return rows


def _with_numbers(path: Path, rows: list[Row], numeric: Sequence[str], separator: str) -> list[Row]:
    """A file has one decimal mark, which is the one that makes a number of every cell."""
    places = [(row, name) for row in rows for name in numeric]
    with_points, with_commas = (
        [_number(row.cells[name], mark) for row, name in places] for mark in _OTHER_MARK
    )
    numbers = min(with_points, with_commas, key=lambda reading: reading.count(None))
    is_open = None not in with_points and None not in with_commas
    for (row, name), number, other in zip(places, numbers, with_commas, strict=True):
        text = row.cells[name]
        where = f"{path}, line {row.line}, column {name}"
        if number is None:
            raise ValueError(f"{where}: {shown(text)} is not a number like the others")
        if is_open and number != other and (separator != "," or "," in text):
            advice = "save it with commas between cells, and no marks between thousands"
            raise ValueError(f"{where}: {shown(text)} may be {number:g} or {other:g}; {advice}")
        row.cells[name] = number
    return rows


def _number(cell: str, mark: str) -> float | None:
    """What a cell holds if this is the decimal mark, or None if that makes no number of it."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    between = f"[{_OTHER_MARK[mark]} '’]"
    whole = rf"[1-9]\d{{0,2}}({between}\d{{3}})+|\d*"
    if not re.fullmatch(rf"[+-]?(?=[{mark}]?\d)({whole})([{mark}]\d*)?([eE][+-]?\d\d?)?", text):
        return None
    return float(re.sub(between, "", text).replace(mark, "."))
