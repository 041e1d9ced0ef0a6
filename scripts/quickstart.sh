#!/usr/bin/env bash
# Set up .venv, then train an agent and score it. Arguments go to `redpoint train`.
# Runs go to runs/quickstart, runs/quickstart-2 and so on; --resume continues the latest.

source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
# shellcheck disable=SC2119
set_up

out=runs/quickstart latest=runs/quickstart count=1
while [ -e "$out" ]; do
    latest=$out count=$((count + 1))
    out=runs/quickstart-$count
done
for argument in "$@"; do
    if [ "$argument" = --resume ]; then out=$latest; fi
done
exec "$VENV/bin/redpoint" train --out "$out" "$@"
