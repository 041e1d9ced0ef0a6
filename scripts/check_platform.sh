#!/usr/bin/env bash
# Try the last commit on another platform, from Linux on x86-64. This is too slow for CI.
#
#   scripts/check_platform.sh windows   the README's two commands, on Windows's Python under Wine
#   scripts/check_platform.sh arm       the tests of seeded play, on 64-bit ARM under qemu
#
# Further arguments are a command for that Python to run instead, such as `scripts/test.py -k table`.
# Name a folder in KEEP to work there, and to use its installs and compiled code again.
#
# Both need micromamba, which fetches the Python. They also need these, as Debian names them:
#
#   windows   wine wine64 binutils-mingw-w64-x86-64
#   arm       qemu-user-static libc6-arm64-cross libstdc++6-arm64-cross, and uv

set -euo pipefail
ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
if [ "${1:-}" != windows ] && [ "${1:-}" != arm ]; then
    echo "usage: $0 windows|arm [...]" >&2
    exit 1
fi
PYTHON_VERSION=3.11 # Later ones ask Windows questions that Wine 8 cannot answer.
ARM_TORCH_VERSION=2.9.1 # PyPI's build of this one for ARM comes without CUDA.

# need PROGRAM...: stop unless each is installed.
need() {
    local program
    for program in "$@"; do
        command -v "$program" >/dev/null && continue
        echo "error: $program is not installed; the top of $0 lists what is needed" >&2
        exit 1
    done
}

# fetch_python PLATFORM: unpack conda-forge's Python for it in $work/python.
fetch_python() {
    [ -d "$work/python" ] || micromamba create --yes --quiet --prefix "$work/python" \
        --platform "$1" --override-channels --channel conda-forge "python=$PYTHON_VERSION"
}

# Check the last commit out in $work/clone, and go there. What git ignores stays from an earlier
# run: .venv and compiled code.
enter_clone() {
    git init --quiet "$work/clone"
    cd "$work/clone"
    git fetch --quiet "$ROOT" HEAD
    git checkout --quiet --force --detach FETCH_HEAD
}

# Wheels written in Rust need this function of Windows 10. Wine 8 has it under its older name only.
add_random_number_library() {
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 "$work/random.def" \
        -o "$work/python/bcryptprimitives.dll"
}

windows() {
    need micromamba wine x86_64-w64-mingw32-ld
    fetch_python win-64
    rm -rf "${work:?}/python/lib" # micromamba puts pip there, and Windows would take it for Lib.
    add_random_number_library
    enter_clone
    export WINEPREFIX=$work/wine WINEARCH=win64 WINEDEBUG=-all
    export WINEDLLOVERRIDES='mscoree,mshtml=;ucrtbase=n,b' # Wine's own C library has gaps.
    export WINEPATH="Z:$work/python;Z:$work/python/Library/bin"
    export KMP_AFFINITY=disabled # Or the OpenMP in torch asks for a function that Wine 8 lacks.
    wine winecfg -v win10
    if [ $# != 0 ]; then
        wine "$work/python/python.exe" "$@"
    else
        wine "$work/python/python.exe" scripts/quickstart.py
        wine "$work/python/python.exe" scripts/test.py
    fi
}

arm() {
    need micromamba qemu-aarch64-static uv
    fetch_python linux-aarch64
    enter_clone
    uv pip install --quiet --target "$work/python/lib/python$PYTHON_VERSION/site-packages" \
        --python-version "$PYTHON_VERSION" --python-platform aarch64-manylinux_2_28 \
        --editable ".[test]" "torch==$ARM_TORCH_VERSION"
    if [ $# = 0 ]; then
        set -- -m pytest tests/released/test_seeded_play.py
    fi
    # One thread also means no worker processes, which qemu would not follow.
    OMP_NUM_THREADS=1 qemu-aarch64-static -L /usr/aarch64-linux-gnu -cpu neoverse-n1 \
        "$work/python/bin/python" "$@"
}

if [ -n "${KEEP:-}" ]; then
    work=$(mkdir -p -- "$KEEP/$1" && CDPATH='' cd -- "$KEEP/$1" && pwd)
else
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
fi
unset PYTHONPATH PYTHONDONTWRITEBYTECODE NUMBA_CACHE_DIR
"$@" # The first argument names one of the two functions above.
