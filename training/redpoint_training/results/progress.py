"""The one progress bar: redrawn for a person who watches, and a few plain lines in a log."""

import io
import sys
from typing import Any

from tqdm import tqdm

_QUIET_SECONDS = 2.0  # A shorter run shows no progress, unless that is asked for.
_LONGEST_GAP = 60.0


def progress_bar(label: str, total: float | None, show: bool | None, **options: Any) -> tqdm:
    """A bar on stderr, or in a notebook. If `show` is None, it appears only in a long run."""
    shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules else None
    is_notebook = hasattr(shell, "kernel")
    is_watched = is_notebook or (sys.stderr is not None and sys.stderr.isatty())
    return (_NotebookBar if is_notebook else tqdm if is_watched else _LoggedBar)(
        desc=label,
        total=total,
        disable=show is False or sys.stderr is None,
        delay=0 if show else _QUIET_SECONDS,
        mininterval=0.2 if is_watched else _QUIET_SECONDS,
        maxinterval=_LONGEST_GAP,
        miniters=0,
        leave=not is_watched,
        smoothing=0,
        **options,
    )


class _LoggedBar(tqdm):
    """Shows early that the run has begun, and then ever more rarely, to keep a log short."""

    def display(self, *_: Any, **__: Any) -> bool:
        self.mininterval: float = min(1.5 * self.mininterval, _LONGEST_GAP)
        layout = {"bar_format": self.bar_format.replace("|{bar}|", "")} if self.bar_format else {}
        line = self.format_meter(**self.format_dict | (layout or {"ncols": 0}))
        print(line, file=sys.stderr, flush=True)
        return True


class _NotebookBar(tqdm):
    """A line that is replaced and at last removed. On stderr it would leave an empty red block."""

    def __init__(self, **options: Any) -> None:
        self._line: Any = None
        super().__init__(file=io.StringIO(), ascii=False, **options)

    def display(self, msg: str | None = None, *_: Any, **__: Any) -> bool:
        from IPython.display import display

        content = {"text/plain": str(self) if msg is None else msg}
        if self._line is None:
            self._line = display(content, raw=True, display_id=True)
        else:
            self._line.update(content, raw=True)
        return False
