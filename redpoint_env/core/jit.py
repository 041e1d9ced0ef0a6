"""The `@compiled` decorator: Numba, with a disk cache that notices an edit to any compiled file."""

import contextlib
import hashlib
import inspect
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher

from redpoint_env.files import write_atomically

F = TypeVar("F", bound=Callable[..., Any])

# For each folder of compiled code, a digest of it and of every folder registered before it.
_digests: dict[Path, str] = {}


def _digest(*parts: bytes) -> str:
    return hashlib.blake2b(b"\0".join(parts), digest_size=8).hexdigest()


def _digest_so_far() -> str:
    return next(reversed(_digests.values()), numba.__version__)


def register_sources(init_file: str) -> None:
    """Declare a package of compiled code. Import the compiled packages that it calls first.

    Compiled code freezes the constants it reads, so those belong in such a package too.
    """
    folder = Path(init_file).parent
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    _digests[folder] = _digest(_digest_so_far().encode(), *sources)


class _CacheFiles:
    """One file for each compiled signature, named after all that it depends on.

    Numba's own store numbers its files through an index, which two processes that compile at
    once can leave pointing at the wrong machine code.
    """

    def __init__(self, folder: str, name: str, sources: str) -> None:
        self._folder, self._name, self._sources = Path(folder), name, sources

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._name}.{self._sources}.{_digest(repr(key).encode())}.nbc"

    def load(self, key: object) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def save(self, key: object, data: object) -> None:
        write_atomically(self._path(key), numba.core.serialize.dumps(data), sync=False)
        for path in self._folder.glob(f"{self._name}.*.nbc"):
            if self._sources not in path.name:
                path.unlink(missing_ok=True)

    def flush(self) -> None:
        for path in self._folder.glob(f"{self._name}.*.nbc"):
            path.unlink(missing_ok=True)


class _Cache(FunctionCache):
    """Numba keys its cache on the function's own file, so a caller would keep an old rule."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        file = Path(inspect.getfile(function))
        sources = _digests.get(file.parent) or _digest(_digest_so_far().encode(), file.read_bytes())
        name = f"{file.stem}.{function.__name__}"
        self._cache_file = _CacheFiles(self._cache_path, name, sources)

    def save_overload(self, signature: object, data: object) -> None:
        with contextlib.suppress(OSError):  # A full disk costs only the next start its speed.
            super().save_overload(signature, data)


class _Dispatcher(CPUDispatcher):
    """Compiles a callee once for int64, not again for each literal and each int8 field."""

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        widened = tuple(
            types.int64 if isinstance(arg, types.Integer) and arg.signed else types.unliteral(arg)
            for arg in args
        )
        return super().get_call_template(widened, kws)


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(*, inline: bool = ..., allocates: bool = ...) -> Callable[[F], F]: ...
def compiled(function: Any = None, /, *, inline: bool = False, allocates: bool = False) -> Any:
    """Compile a function on first use, to run without the GIL.

    Reference counting costs more than most rules do, so it is off unless the function
    `allocates` arrays.
    """
    if function is None:
        return partial(compiled, inline=inline, allocates=allocates)  # type: ignore[call-overload]
    options = {
        "nopython": True,
        "nogil": True,
        "_nrt": allocates,
        "forceinline": inline,
        "no_cfunc_wrapper": True,
        "error_model": "numpy",
    }
    dispatcher = _Dispatcher(function, locals={}, targetoptions=options)
    with contextlib.suppress(RuntimeError, OSError):  # Nowhere to write, or no source file.
        dispatcher._cache = _Cache(function)
    return cast(Any, dispatcher)


def address_of(function: Any, arguments: tuple[Any, ...]) -> int:
    """Where the machine code for these Numba argument types starts, in this process."""
    function.compile(arguments)
    result = function.overloads[arguments]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
