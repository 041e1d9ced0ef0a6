#!/usr/bin/env bash
# Run the tests in a throwaway environment, which has the ray and notebooks extras too.
# Further arguments go to pytest.
#
#   scripts/check_versions.sh oldest   every dependency at its lower bound in pyproject.toml
#   scripts/check_versions.sh newest   every dependency as pip picks it today
#
# Name the interpreter in PYTHON: 3.11 for the oldest, since some bounds predate 3.13.
# Name a folder in KEEP to make the environment there, and to use it again on the next run.

set -euo pipefail
if [ "${1:-}" != oldest ] && [ "${1:-}" != newest ]; then
    echo "usage: $0 oldest|newest [...]" >&2
    exit 1
fi
PYTHON=${PYTHON:-python3}

if [ -n "${KEEP:-}" ]; then
    work=$(mkdir -p -- "$KEEP" && CDPATH='' cd -- "$KEEP" && pwd)
else
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
fi
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

# Pin each dependency to its lower bound. For the newest, the list of pins stays empty.
: >"$work/pins.txt"
if [ "$1" = oldest ]; then
    "$PYTHON" - >"$work/pins.txt" <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
requirements = list(project["dependencies"])
for extra in ("notebooks", "openspiel", "ray", "test"):
    requirements += project["optional-dependencies"][extra]
for requirement in requirements:
    if not requirement.startswith(project["name"]):  # One extra may name another.
        lower_bound = requirement.split(",")[0]
        print(lower_bound.replace(">=", "=="))
PYTHON
fi
TORCH_VERSION=$(sed -n 's/^torch==//p' "$work/pins.txt") "$PYTHON" scripts/set_up.py "$work/venv" \
    --requirement "$work/pins.txt" --editable ".[notebooks,ray,test]"

export PATH=$work/venv/bin:$PATH NUMBA_CACHE_DIR=$work/numba
python --version
python -m pip freeze --exclude-editable | paste -sd ' ' -
python -m pytest "${@:2}"
