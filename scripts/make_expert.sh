#!/usr/bin/env bash
# Set up .venv, and train the expert's networks. Arguments go to training/expert/make.py.

set -euo pipefail
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."
python3 scripts/set_up.py
exec .venv/bin/python training/expert/make.py "$@"
