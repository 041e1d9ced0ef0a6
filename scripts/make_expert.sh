#!/usr/bin/env bash
# Train the expert's networks in runs/expert, and put them in the package. It resumes if stopped.

set -euo pipefail
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."
python3 scripts/set_up.py

last_of() { printf '%s\n' "runs/expert/$1"/checkpoints/*.safetensors | tail -n 1; }

# stage NAME [EARLIER]: train by training/expert/NAME.toml, from an earlier stage's last round.
stage() {
    .venv/bin/redpoint train --resume --out "runs/expert/$1" --config "training/expert/$1.toml" \
        ${2:+--start-from "$(last_of "$2")"}
}

stage players-4-first
stage players-4 players-4-first
stage players-4-optional players-4
stage players-3-first players-4
stage players-3 players-3-first
stage players-3-optional players-3-first
stage players-2-first players-4
stage players-2-second players-2-first
stage players-2-response players-2-second
stage players-2 players-2-second
stage players-2-optional players-2-second

for name in players-{2,3,4}{,-optional}; do
    cp "$(last_of "$name")" "agents/redpoint_agents/networks/$name.safetensors"
done
