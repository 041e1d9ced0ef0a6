"""Write the tables of columns in docs/observations.md, from the code that fills them."""

import re
from pathlib import Path

from redpoint_env.core.encodings import features, menu
from redpoint_env.util.files import write_atomically

PAGE = Path(__file__).resolve().parents[1] / "docs" / "observations.md"
TABLES = {"menu": menu.ROW, "situation": menu.SITUATION, "features": features.ALIKE}
# A comment in the page that names one of TABLES, and the lines of any table under it.
MARKED_TABLE = re.compile(
    r"(?P<mark><!-- scripts/observation_tables.py: (?P<name>\w+) -->\n)(?:\|.*\n)*"
)


def filled(page: str) -> str:
    """The page, with a fresh table after each mark."""
    return MARKED_TABLE.sub(lambda found: found["mark"] + markdown_table(found["name"]), page)


def markdown_table(name: str) -> str:
    lines = ["| column | scale | meaning |", "|---|---|---|"]
    for column in TABLES[name]:
        lines.append(f"| `{column.name}` | {column.scale:g} | {column.meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    write_atomically(PAGE, filled(PAGE.read_text("utf-8")))
