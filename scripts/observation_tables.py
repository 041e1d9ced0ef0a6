"""Write the tables of columns in docs/observations.md, from the code that fills them."""

import re
from pathlib import Path

from redpoint_env.core.encodings import features, menu
from redpoint_env.util.files import write_atomically

PAGE = Path(__file__).resolve().parents[1] / "docs" / "observations.md"
TABLES = {"menu": menu.ROW, "situation": menu.SITUATION, "features": features.ALIKE}


def filled(page: str) -> str:
    """The page, with a fresh table after each mark."""

    def table(mark: re.Match[str]) -> str:
        rows = (f"| `{c.name}` | {c.scale:g} | {c.meaning} |\n" for c in TABLES[mark[2]])
        return f"{mark[1]}| column | scale | meaning |\n|---|---|---|\n{''.join(rows)}"

    return re.sub(r"(<!-- scripts/observation_tables.py: (\w+) -->\n)(?:\|.*\n)*", table, page)


if __name__ == "__main__":
    write_atomically(PAGE, filled(PAGE.read_text("utf-8")))
