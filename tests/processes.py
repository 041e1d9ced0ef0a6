"""Running code in another interpreter."""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

# Importing these takes longer than most tests. None of them imports anything of ours.
LIBRARIES = ["torch._dynamo", "torch.utils.tensorboard", "sb3_contrib", "numba", "scipy.stats"]


def python(code, folder, stream="stdout", **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    environment |= {"PYTHONDONTWRITEBYTECODE": "1", **variables}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return getattr(done, stream).strip()


def python_with_torch(code, folder):
    """The same, in a fork of an interpreter that has imported LIBRARIES and done nothing else."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return python(code, folder)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES)
    with tempfile.TemporaryDirectory() as files:
        Path(files, "script").write_text(code, "utf-8")
        child = context.Process(target=_run, args=(files, folder, dict(os.environ)))
        child.start()
        child.join()
        assert child.exitcode == 0, Path(files, "2").read_text("utf-8")
        return Path(files, "1").read_text("utf-8").strip()


def _run(files, folder, environment):
    for stream in (1, 2):
        os.dup2(os.open(Path(files, str(stream)), os.O_CREAT | os.O_WRONLY), stream)
    assert not [name for name in sys.modules if name.startswith("redpoint")]
    os.environ.update(environment)
    os.chdir(folder)
    sys.dont_write_bytecode, sys.path[:0] = True, [""]
    runpy.run_path(f"{files}/script", run_name="__main__")
