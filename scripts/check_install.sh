#!/usr/bin/env bash
# Install the project as a user would, in a clean environment outside the checkout, and use it.
#
#   scripts/check_install.sh wheel   a wheel, built from the source distribution
#   scripts/check_install.sh git     the last commit, through git+file://
#
# Name an environment in BASE to borrow its libraries, and the checkout's compiled code.

set -euo pipefail
ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
if [ "$*" != wheel ] && [ "$*" != git ]; then
    echo "usage: $0 wheel|git" >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH

# site_packages ENVIRONMENT: print the folder that its packages are installed in.
site_packages() {
    "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
}

"${PYTHON:-python3}" -m venv "$work/venv"
installed=$(site_packages "$work/venv")
if [ -n "${BASE:-}" ]; then
    # Python 3.11 gives each environment an old setuptools, which would hide the base's.
    "$work/venv/bin/python" -m pip uninstall --quiet --yes setuptools
    site_packages "$BASE" >"$installed/base.pth"
fi
cd "$work"

if [ "$1" = wheel ]; then
    venv/bin/python -m pip install --quiet --disable-pip-version-check --target builder build
    PYTHONPATH=$work/builder venv/bin/python -m build --quiet --outdir dist "$ROOT"
    project=$(echo dist/*.whl)
else
    project="git+file://$ROOT"
fi
# pip would take the base's own install of the project for this one.
venv/bin/python "$ROOT/scripts/set_up.py" venv ${BASE:+--ignore-installed --no-deps} "$project"
venv/bin/python -m pip check

# Every tracked file must be installed, even py.typed, the expert's weights and the front end.
git -C "$ROOT" ls-files redpoint_env agents/redpoint_agents training/redpoint_training |
    sed -E 's#^(agents|training)/##' |
    while read -r file; do
        if [ ! -f "$installed/$file" ]; then
            echo "$file was not installed" >&2
            exit 1
        fi
    done

# Borrow the compiled code. Its files are named for a digest of their sources, so none is stale.
if [ -n "${BASE:-}" ]; then
    for folder in "$ROOT" "$ROOT/agents" "$ROOT/training"; do
        (cd "$folder" && find redpoint_* -name '*.nbc' -exec cp --parents -t "$installed" {} +)
    done
fi

venv/bin/redpoint train --out run --steps 20000 --eval-deals 200
venv/bin/redpoint eval run --deals 200
venv/bin/redpoint eval expert --deals 500
