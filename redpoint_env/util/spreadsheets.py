"""CSV files: written with no text that acts as a formula, and read as people save them.

A spreadsheet runs a cell that starts with a sign such as `=`, so such text is written with an
apostrophe before it. A saved file may have any of four separators, a decimal point or comma, and
lines above its header, so the reader works those out.
"""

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
_BYTE_ORDER_MARK = "\ufeff"
_SEPARATORS = ",;\t|"
_LARGEST_FILE = 1 << 26  # In bytes.


class Row(NamedTuple):
    """A row of a CSV file: the line that it ends on, and its cells by their columns' names."""

    line: int
    cells: dict[str, Any]  # Floats in the numeric columns, and text in the others.


class _Line(NamedTuple):
    """A row before the header is known: the line that it ends on, and its cells in order."""

    number: int
    cells: list[str]


def save_table(table: object, path: StrPath, *, always_mark: bool = False) -> None:
    """Write whatever `pandas.DataFrame` takes as a CSV file in UTF-8.

    Excel needs a byte order mark to read more than ASCII. A file of ASCII gets one only with
    `always_mark`.
    """
    import pandas as pd

    frame = pd.DataFrame(table).rename(columns=_escaped)
    for index in range(frame.shape[1]):  # By index, since two columns may have one name.
        column = frame.iloc[:, index]
        if not pd.api.types.is_numeric_dtype(column):
            frame.isetitem(index, column.map(_escaped))
    text = frame.to_csv(index=False, lineterminator="\n")
    if always_mark or not text.isascii():
        text = _BYTE_ORDER_MARK + text
    write_atomically(path, text)


def _escaped(cell: object) -> object:
    """A cell that a spreadsheet will not take for a formula."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    if text.lstrip().startswith(_FORMULA_STARTS):
        return f"'{text}"
    return text


def _unescaped(cell: str) -> str:
    """A cell without the spaces around it, or the apostrophe that `_escaped` put before it."""
    text = cell.strip()
    if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS):
        return text[1:]
    return text


def read_table(path: Path, numeric: Sequence[str], rename: Callable[[str], str] = str) -> list[Row]:
    """The rows of a CSV file that have anything in its `numeric` columns, which become floats.

    The header is the first row that names all of those. Names are put in lower case, and then
    passed through `rename`.
    """
    text = _read_text(path)
    most_found: list[str] = []  # The numeric columns of the row that came nearest to a header.
    for separator in _SEPARATORS:
        lines = _split_lines(path, text, separator)
        for index, line in enumerate(lines):
            names = [rename(cell.lower()) for cell in line.cells]
            found = [name for name in numeric if name in names]
            if len(found) == len(numeric):
                rows = _rows_under_header(path, names, lines[index + 1 :], numeric)
                _convert_numbers(path, rows, numeric, separator)
                return rows
            most_found = max(most_found, found, key=len)
    missing = ", ".join(name for name in numeric if name not in most_found)
    raise ValueError(f"{path} needs the columns {', '.join(numeric)}; its header lacks {missing}")


def _read_text(path: Path) -> str:
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{path} is over {_LARGEST_FILE:,} bytes, which is too large to read")
    try:
        text, _ = decode(path.read_bytes())
    except UnicodeError as error:
        raise ValueError(f"{path} is not UTF-8 text ({error}); save it as CSV UTF-8") from None
    return text


def _split_lines(path: Path, text: str, separator: str) -> list[_Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return [_Line(reader.line_num, list(map(_unescaped, cells))) for cells in reader]
    except csv.Error as error:
        raise ValueError(f"{path} is no CSV file: line {reader.line_num}: {error}") from None


def _rows_under_header(
    path: Path, names: list[str], lines: list[_Line], numeric: Sequence[str]
) -> list[Row]:
    """The lines that have anything in a numeric column, with their cells named and still text."""
    for name in numeric:
        if names.count(name) > 1:
            raise ValueError(f"{path} has two columns called {name}")
    rows = []
    for line in lines:
        if any(line.cells[len(names) :]):
            raise ValueError(
                f"line {line.number} of {path} has more cells than its header's {len(names)}"
            )
        padded = line.cells + [""] * len(names)
        cells = {name: cell for name, cell in zip(names, padded, strict=False) if name}
        if any(cells[name] for name in numeric):
            rows.append(Row(line.number, cells))
    return rows


def _convert_numbers(path: Path, rows: list[Row], numeric: Sequence[str], separator: str) -> None:
    """Turn the numeric cells into floats, in place.

    A file has one decimal mark, which is the one that makes a number of every cell. Where both do,
    a cell such as 1,234 has two meanings, and is refused.
    """
    places = [(row, name) for row in rows for name in numeric]
    texts = [row.cells[name] for row, name in places]
    with_points = [_number(text, decimal_mark=".") for text in texts]
    with_commas = [_number(text, decimal_mark=",") for text in texts]
    both_marks_fit = None not in with_points and None not in with_commas
    commas_fit_better = with_commas.count(None) < with_points.count(None)
    numbers = with_commas if commas_fit_better else with_points
    for (row, name), number, other in zip(places, numbers, with_commas, strict=True):
        text = row.cells[name]
        where = f"{path}, line {row.line}, column {name}"
        if number is None:
            raise ValueError(f"{where}: {shown(text)} is not a number like the others")
        # Programs that put commas between cells write decimal points, so there 1.234 is clear.
        is_clear = separator == "," and "," not in text
        if both_marks_fit and number != other and not is_clear:
            advice = "save it with commas between cells, and no marks between thousands"
            raise ValueError(f"{where}: {shown(text)} may be {number:g} or {other:g}; {advice}")
        row.cells[name] = number


def _number(cell: str, decimal_mark: str) -> float | None:
    """What a cell holds if this is the decimal mark, or None if that makes no number of it."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    other_mark = "," if decimal_mark == "." else "."
    between_thousands = f"[{other_mark} '’]"
    sign = "[+-]?"
    digit_follows = rf"(?=[{decimal_mark}]?\d)"
    whole_part = rf"([1-9]\d{{0,2}}({between_thousands}\d{{3}})+|\d*)"
    fraction = rf"([{decimal_mark}]\d*)?"
    exponent = r"([eE][+-]?\d\d?)?"
    if not re.fullmatch(sign + digit_follows + whole_part + fraction + exponent, text):
        return None
    return float(re.sub(between_thousands, "", text).replace(decimal_mark, "."))
