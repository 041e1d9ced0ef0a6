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
case "${1:-}" in oldest | newest) ;; *) echo "usage: $0 oldest|newest [...]" >&2 && exit 1 ;; esac
PYTHON=${PYTHON:-python3}

if [ -n "${KEEP:-}" ]; then
    work=$(mkdir -p -- "$KEEP" && CDPATH='' cd -- "$KEEP" && pwd)
else
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
fi
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

: >"$work/pins.txt"
if [ "$1" = oldest ]; then
    "$PYTHON" - >"$work/pins.txt" <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
extras = project["optional-dependencies"]
used = ("notebooks", "openspiel", "ray", "test")
for requirement in project["dependencies"] + sum((extras[name] for name in used), []):
    if not requirement.startswith(project["name"]):
        print(requirement.split(",")[0].replace(">=", "=="))
PYTHON
fi
TORCH_VERSION=$(sed -n 's/^torch==//p' "$work/pins.txt") "$PYTHON" scripts/set_up.py "$work/venv" \
    --requirement "$work/pins.txt" --editable ".[notebooks,ray,test]"

export PATH=$work/venv/bin:$PATH NUMBA_CACHE_DIR=$work/numba
python --version
python -m pip freeze --exclude-editable | paste -sd ' ' -
python -m pytest "${@:2}"
