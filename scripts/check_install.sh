#!/usr/bin/env bash
# Install the project as a user would, in a clean environment outside the checkout, and use it.
#
#   scripts/check_install.sh wheel   a wheel, built from the source distribution
#   scripts/check_install.sh git     the last commit, through git+file://

source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
case "$*" in wheel | git) ;; *) fail "usage: $0 wheel|git" ;; esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH

if [ "$1" = wheel ]; then
    make_venv "$work/builder"
    pip_install "$work/builder" build
    cd "$work"
    builder/bin/python -m build --outdir dist "$ROOT" >build.log 2>&1 || fail "$(cat build.log)"
    project=$(echo "$work"/dist/*.whl)
else
    project="git+file://$ROOT"
fi
make_venv "$work/venv"
install_cpu_torch "$work/venv"
pip_install "$work/venv" "$project"
cd "$work"
venv/bin/python -m pip check

# Data files too: py.typed, the expert's weights and the replay page's parts.
installed=$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
git -C "$ROOT" ls-files redpoint_env agents/redpoint_agents training/redpoint_training |
    sed -E 's#^(agents|training)/##' |
    while read -r file; do
        [ -f "$installed/$file" ] || fail "$file was not installed"
    done

venv/bin/redpoint train --out run --steps 20000 --eval-deals 200
venv/bin/redpoint eval run --deals 200
venv/bin/redpoint eval expert --deals 500
