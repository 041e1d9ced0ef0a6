"""`python -m redpoint_training` is the `redpoint` command."""

import sys

from redpoint_training.cli import main

if __name__ == "__main__":
    sys.exit(main())
