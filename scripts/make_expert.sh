#!/usr/bin/env bash
# Train the shipped expert's network in runs/, and put it in the package. It resumes if stopped.

source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
# shellcheck disable=SC2119
set_up

cd "$ROOT"
"$VENV/bin/redpoint" train --resume --out runs/expert-first --config training/expert/first.toml
"$VENV/bin/redpoint" train --resume --out runs/expert-second --config training/expert/second.toml \
    --start-from runs/expert-first/checkpoints/round-0015.safetensors
cp runs/expert-second/checkpoints/round-0003.safetensors agents/redpoint_agents/expert.safetensors
