#!/usr/bin/env python3
"""Make a virtual environment and install into it. It needs only the standard library.

    python scripts/set_up.py                        this clone, in .venv
    python scripts/set_up.py FOLDER PIP_ARGUMENTS   anything, in any folder

An environment that is there already is added to, whatever made it. Nothing is written over.

On Linux without a GPU, torch's CPU build goes in first. Two variables steer that:

    TORCH_INDEX    where to look after pip's own indexes; empty for nowhere
    TORCH_VERSION  which release to take
"""

# Keep to syntax that old Pythons accept, so that one of them can still look for a newer one.

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
TORCH_VERSION = "2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl/cpu"


def say(text):
    print(text, file=sys.stderr, flush=True)


def programs_folder(venv):
    return Path(venv, "Scripts" if sys.platform == "win32" else "bin")


def succeeds(*command, output=subprocess.DEVNULL):
    """Run a command, and say whether it succeeded. A program that is missing has not."""
    try:
        status = subprocess.call([str(word) for word in command], stdout=output, stderr=output)
    except OSError:
        return False
    return status == 0


def python_succeeds(venv, *arguments, **options):
    """Run the environment's Python with these arguments, and say whether it succeeded."""
    return succeeds(programs_folder(venv) / "python", *arguments, **options)


def pip_succeeds(venv, *arguments, **options):
    """Run the environment's pip with these arguments, and say whether it succeeded."""
    return python_succeeds(venv, "-m", "pip", "--disable-pip-version-check", *arguments, **options)


def pip_install(venv, *arguments, output=sys.stderr):
    """Install into the environment, and say whether that succeeded."""
    # Python keeps bytecode for what it imports, which is far less than pip would compile.
    bytecode = "--compile" if sys.dont_write_bytecode else "--no-compile"
    return pip_succeeds(venv, "install", "--quiet", bytecode, *arguments, output=output)


def find_python():
    """The command for a Python that the project supports: this one, or else the newest on PATH."""
    major, minor = sys.version_info[:2]
    if f"{major}.{minor}" in PYTHONS:
        return sys.executable
    for version in reversed(PYTHONS):
        if succeeds(f"python{version}", "--version"):
            return f"python{version}"
    sys.exit(f"error: this needs Python {PYTHONS[0]} to {PYTHONS[-1]}; install one of those")


def install_cpu_torch(venv):
    """Install torch's CPU build, on Linux without a GPU, unless the environment has a torch.

    There, plain `pip install torch` brings gigabytes of CUDA, which only a GPU can use.
    """
    if sys.platform != "linux":
        return
    has_gpu = succeeds("nvidia-smi", "-L")
    if has_gpu or pip_succeeds(venv, "show", "torch"):
        return
    version = os.environ.get("TORCH_VERSION") or TORCH_VERSION
    torch = f"torch=={version}+cpu"
    if pip_install(venv, "--no-deps", torch, output=subprocess.DEVNULL):
        return
    index = os.environ.get("TORCH_INDEX", TORCH_INDEX)
    if index and pip_install(venv, "--no-deps", "--index-url", index, torch):
        return
    say("Found no CPU build of torch. Taking the default build, a download of several GB.")


def make_environment(venv):
    if not succeeds(find_python(), "-m", "venv", venv, output=sys.stderr):
        shutil.rmtree(venv, ignore_errors=True)  # It holds only what that command left.
        sys.exit(f"error: could not make {venv}; on Debian and Ubuntu, install python3-venv")


def adopt_environment(venv):
    """Check an environment that something else may have made. uv's come without pip."""
    advice = "Move it away or delete it, and run this again."
    if not python_succeeds(venv, "-c", "pass"):
        sys.exit(f"error: {venv} is there already, and has no Python that runs here. {advice}")
    check_version = f"import sys; sys.exit('%d.%d' % sys.version_info[:2] not in {PYTHONS})"
    if not python_succeeds(venv, "-c", check_version):
        sys.exit(f"error: the Python in {venv} is not {PYTHONS[0]} to {PYTHONS[-1]}. {advice}")
    has_pip = pip_succeeds(venv, "--version")
    if not has_pip and not python_succeeds(venv, "-m", "ensurepip", "--default-pip"):
        sys.exit(f"error: {venv} has no pip, and its Python could not add it. {advice}")


def install(venv, *arguments):
    """Make the environment if it is not there, and run `pip install` in it with these arguments."""
    is_empty_folder = os.path.isdir(venv) and not os.listdir(venv)
    if is_empty_folder or not os.path.lexists(venv):
        make_environment(venv)
    else:
        adopt_environment(venv)
    install_cpu_torch(venv)
    if not pip_install(venv, *arguments):
        sys.exit("error: pip failed; docs/install.md lists the platforms that can install this")


def set_up(extra=None, module="redpoint_training"):
    """Install this clone in .venv, with an extra if one is named, unless that has been done.

    An install leaves a stamp: a file with a digest of this clone's path and its pyproject.toml.
    It is done again if either has changed, or if another tool has since removed `module`.
    """
    plain_stamp = VENV / "set-up"
    stamp = VENV / f"set-up-{extra}" if extra else plain_stamp
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    is_stamped = stamp.exists() and stamp.read_text() == digest
    look_for_module = f"import importlib.util as u, sys; sys.exit(not u.find_spec({module!r}))"
    if is_stamped and python_succeeds(VENV, "-c", look_for_module):
        return
    say(f"Setting up {VENV}. The first time, this takes a few minutes.")
    install(VENV, "--editable", f"{ROOT}[{extra}]" if extra else ROOT)
    plain_stamp.write_text(digest)  # An install with an extra is a plain one too.
    stamp.write_text(digest)


def hand_over(program, *arguments):
    """Run one of .venv's programs in place of this one."""
    os.environ["PATH"] = os.pathsep.join([str(programs_folder(VENV)), *os.get_exec_path()])
    command = [str(programs_folder(VENV) / program), *arguments]
    if sys.platform == "win32":  # Its exec gives the prompt back at once.
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the program too.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        install(*sys.argv[1:])
    else:
        set_up()
