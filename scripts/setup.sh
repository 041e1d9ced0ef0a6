# shellcheck shell=bash
# The set-up that the other scripts share. They source this file; it runs nothing itself.
#
#   PYTHON       the interpreter to use; by default, the first suitable one on PATH
#   TORCH_INDEX  where to look for torch's CPU build after pip's own indexes; empty for nowhere

set -euo pipefail

ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
VENV=$ROOT/.venv
TESTED_TORCH=2.13.0
TORCH_INDEX=${TORCH_INDEX-https://download.pytorch.org/whl/cpu}

say() { printf '%s\n' "$*" >&2; }

fail() {
    say "error: $*"
    exit 1
}

is_supported() {
    "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null
}

find_python() {
    if [ -n "${PYTHON:-}" ]; then
        is_supported "$PYTHON" || fail "PYTHON=$PYTHON is not a Python 3.11, 3.12 or 3.13"
        printf '%s\n' "$PYTHON"
        return
    fi
    local name
    for name in python3 python3.13 python3.12 python3.11 python; do
        if is_supported "$name"; then
            printf '%s\n' "$name"
            return
        fi
    done
    fail "found no Python 3.11, 3.12 or 3.13 on PATH; install one, or name it in PYTHON"
}

# make_venv FOLDER
make_venv() {
    local python
    python=$(find_python) || exit
    "$python" -m venv "$1" >&2 ||
        fail "$python could not make $1; on Debian and Ubuntu, install python3-venv"
}

# pip_install FOLDER PIP_ARGUMENTS...
pip_install() {
    # Python keeps bytecode for what it imports, which is far less than pip would compile.
    local bytecode=--no-compile
    if [ -n "${PYTHONDONTWRITEBYTECODE:-}" ]; then bytecode=--compile; fi
    "$1/bin/python" -m pip install --quiet --disable-pip-version-check "$bytecode" "${@:2}" >&2
}

# install_cpu_torch FOLDER [VERSION]
# On Linux, plain `pip install torch` brings gigabytes of CUDA, which only a GPU can use.
install_cpu_torch() {
    [ "$(uname -s)" = Linux ] || return 0
    if nvidia-smi -L >/dev/null 2>&1; then return 0; fi
    if "$1/bin/python" -m pip show torch >/dev/null 2>&1; then return 0; fi
    local torch="torch==${2:-$TESTED_TORCH}+cpu"
    pip_install "$1" --no-deps "$torch" 2>/dev/null ||
        { [ -n "$TORCH_INDEX" ] && pip_install "$1" --no-deps --index-url "$TORCH_INDEX" "$torch"; } ||
        say "Found no CPU build of torch. Taking the default build, a download of several GB."
}

# set_up [EXTRA]: install this checkout in .venv, unless that is done already.
set_up() {
    local stamp="$VENV/set-up${1:+-$1}" wanted
    wanted="$ROOT $(cksum <"$ROOT/pyproject.toml")"
    if [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && is_supported "$VENV/bin/python"; then
        return
    fi
    say "Setting up $VENV. The first time, this takes a few minutes."
    "$VENV/bin/python" -m pip --version >/dev/null 2>&1 || make_venv "$VENV"
    is_supported "$VENV/bin/python" ||
        fail "$VENV does not hold a Python 3.11, 3.12 or 3.13; move it away, and run this again"
    install_cpu_torch "$VENV"
    pip_install "$VENV" --editable "$ROOT${1:+[$1]}"
    printf '%s\n' "$wanted" | tee "$VENV/set-up" >"$stamp"
}
