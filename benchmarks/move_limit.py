"""What a tournament's `--move-seconds` costs a quick Python bot: the figure in docs/tournaments.md.

Times are the processor time of the whole command, with its start-up and its workers.
"""

import argparse
import tempfile
from pathlib import Path

from measuring import time_redpoint

BOT = """
class Bot:
    def act(self, view):
        return max(view.legal_actions, key=view.gain)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=12_800)
    parser.add_argument("--repeats", type=int, default=3, help="the quickest of these counts")
    options = parser.parse_args()

    free_seconds = []
    limited_seconds = []
    with tempfile.TemporaryDirectory() as folder:
        bot_file = Path(folder, "bot.py")
        bot_file.write_text(BOT, "utf-8")
        command = ["tournament", str(bot_file), "--vs", "greedy"]
        command += ["--deals", str(options.deals), "--workers", "1"]
        # The two take turns, so that a slow spell of the machine favours neither.
        for _ in range(options.repeats):
            free_seconds.append(time_redpoint(*command).processor)
            limited_seconds.append(time_redpoint(*command, "--move-seconds", "2").processor)

    free = min(free_seconds)
    limited = min(limited_seconds)
    print(
        f"{options.deals:,} deals take {free:.1f} s without a limit, and {limited:.1f} s with one"
    )
    print(f"under a limit, the bot keeps {free / limited:.2f} of its speed")


if __name__ == "__main__":
    main()
