#!/usr/bin/env bash
# Set up .venv, then run the tests on up to four cores. Arguments go to pytest.

source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
set_up test

cd "$ROOT"
PATH=$VENV/bin:$PATH exec python -m pytest --numprocesses auto --maxprocesses 4 "$@"
