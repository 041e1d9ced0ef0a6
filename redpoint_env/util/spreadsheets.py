"""Tables as CSV files, in which a spreadsheet takes no text for a formula."""

from typing import Any

from redpoint_env.util.files import StrPath, write_atomically
from redpoint_env.util.text import printable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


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
