"""The one progress bar: redrawn for a person who watches, and a few plain lines in a log."""

import sys
from typing import Any

from tqdm import tqdm

_QUIET_SECONDS = 2.0  # A shorter run shows no progress, unless that is asked for.
_LONGEST_GAP = 60.0


def progress_bar(label: str, total: float | None, show: bool | None, **options: Any) -> tqdm:
    """A bar on stderr. If `show` is None, it appears only in a long run."""
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return (tqdm if is_watched else _LoggedBar)(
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
