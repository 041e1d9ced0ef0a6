"""The progress bar: redrawn in a terminal or a notebook, and a few plain lines in a log."""

import io
import sys
from typing import TYPE_CHECKING

from tqdm import tqdm

if TYPE_CHECKING:
    from IPython.display import DisplayHandle

_QUIET_SECONDS = 2.0  # A shorter run shows no progress, unless that is asked for.
_REDRAW_SECONDS = 0.2
_LONGEST_GAP_SECONDS = 60.0
_GAP_GROWTH = 1.5  # In a log, each gap between two lines is this many times the last.


def progress_bar(label: str, total: float | None, show: bool | None, **options: object) -> tqdm:
    """A bar on stderr, or in a notebook. If `show` is None, it appears only in a long run.

    The other options are tqdm's.
    """
    bar_class = _bar_class()
    is_logged = bar_class is _LoggedBar
    return bar_class(
        desc=label,
        total=total,
        disable=show is False or sys.stderr is None,
        delay=0 if show else _QUIET_SECONDS,
        mininterval=_QUIET_SECONDS if is_logged else _REDRAW_SECONDS,
        maxinterval=_LONGEST_GAP_SECONDS,
        miniters=0,  # Look at the clock on every update.
        leave=is_logged,
        smoothing=0,  # Show the mean rate since the start.
        **options,
    )


def _bar_class() -> type[tqdm]:
    """The kind of bar that suits where the output goes."""
    if _is_in_notebook():
        return _NotebookBar
    if sys.stderr is not None and sys.stderr.isatty():
        return tqdm
    return _LoggedBar


def _is_in_notebook() -> bool:
    if "ipykernel" not in sys.modules:
        return False
    shell = sys.modules["IPython"].get_ipython()
    return hasattr(shell, "kernel")


class _LoggedBar(tqdm):
    """Prints a line of figures early in the run, and then ever more rarely, to keep a log short."""

    mininterval: float

    def display(self, *_: object, **__: object) -> bool:
        self.mininterval = min(_GAP_GROWTH * self.mininterval, _LONGEST_GAP_SECONDS)
        if self.bar_format:
            without_bar = {"bar_format": self.bar_format.replace("|{bar}|", "")}
        else:
            without_bar = {"ncols": 0}
        line = self.format_meter(**(self.format_dict | without_bar))
        print(line, file=sys.stderr, flush=True)
        return True


class _NotebookBar(tqdm):
    """A line of a cell's output, which is redrawn and at last emptied.

    A bar on stderr would leave an empty red box in the notebook.
    """

    def __init__(self, **options: object) -> None:
        self._line: DisplayHandle | None = None
        # What tqdm writes by itself goes to a file that nobody reads.
        super().__init__(file=io.StringIO(), ascii=False, **options)

    def display(self, msg: str | None = None, *_: object, **__: object) -> bool:
        from IPython.display import display

        content = {"text/plain": str(self) if msg is None else msg}
        if self._line is None:
            self._line = display(content, raw=True, display_id=True)
        else:
            self._line.update(content, raw=True)
        return False
