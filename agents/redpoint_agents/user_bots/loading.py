"""Running a bot's file, with the modules beside it, in a package of its own.

Two copies of a folder are then two bots, though both say `import helper`. The package's name holds
the file's path, so that any process can import what a pickle names.
"""

import ast
import contextlib
import importlib
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_agents.user_bots.sources import (
    BOT_PACKAGE,
    bot_file_of,
    check_own_paths,
    neighbours,
    package_for,
)
from redpoint_env import Agent
from redpoint_env.util.checks import unknown_name


@contextlib.contextmanager
def maker_in(file: Path, member: str) -> Iterator[Callable[..., Any]]:
    """What makes the bot in a file. Call it within the block."""
    importlib.invalidate_caches()
    package = _package(package_for(file, str(files_digest(file))), file)
    try:
        module = importlib.import_module(package.bot)
    except Exception as error:
        raise ValueError(f"{file} failed to load: {type(error).__name__}: {error}") from error
    check_own_paths(file)
    cloudpickle.register_pickle_by_value(module)  # Workers need not have the file.
    own = {key: v for key, v in vars(module).items() if isinstance(v, type) and hasattr(v, "act")}
    classes = [key for key, kind in own.items() if kind.__module__ == module.__name__]
    if not member and len(classes) != 1:
        listed = ", ".join(classes) or "none"
        raise ValueError(f"name the class, as in {file}:MyBot; those with act(view): {listed}")
    found = getattr(module, member or classes[0], None)
    if found is None:
        raise unknown_name(f"class in {file}", member, classes)
    is_agent = isinstance(found, Agent) and not isinstance(found, type)
    with package.plain_names():
        yield (lambda: found) if is_agent or not callable(found) else found


class _Package:
    """One version of a bot's file and its neighbours."""

    def __init__(self, name: str, file: Path) -> None:
        self.name, self.bot = name, f"{name}.{file.stem.replace('.', '_')}"
        self._neighbours = neighbours(file.parent)

    def owns(self, module: str) -> bool:
        return module.partition(".")[0] in self._neighbours

    def redirect(self, node: ast.AST) -> None:
        """Point an import of a neighbour into this package."""
        if isinstance(node, ast.ImportFrom) and not node.level and self.owns(str(node.module)):
            node.module = f"{self.name}.{node.module}"
        elif isinstance(node, ast.Import):
            aliases, node.names = node.names, []
            for alias in aliases:
                if self.owns(alias.name):
                    top = alias.name.partition(".")[0]
                    node.names.append(ast.alias(f"{self.name}.{alias.name}", alias.asname or top))
                    if not alias.asname:  # `import a.b` binds `a`.
                        node.names.append(ast.alias(f"{self.name}.{top}", top))
                else:
                    node.names.append(alias)

    @contextlib.contextmanager
    def plain_names(self) -> Iterator[None]:
        """For the while, `pickle` and `import_module` find the neighbours by their own names."""
        hidden = self._withdraw()
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._withdraw()
            sys.modules.update(hidden)

    def _withdraw(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if self.owns(name)}

    # As a finder and a loader, it answers to the plain names.
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if self.owns(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(f"{self.name}.{module.__name__}")


_package = cache(_Package)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, package: _Package) -> None:
        super().__init__(name, path)
        self._package = package

    def get_code(self, fullname: str) -> CodeType:
        """Never from or to `__pycache__`, which holds the code that Python itself would run."""
        tree = ast.parse(self.get_data(self.path), self.path)
        for node in ast.walk(tree):
            self._package.redirect(node)
        return compile(ast.fix_missing_locations(tree), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        with self._package.plain_names():
            super().exec_module(module)


class _Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if (file := bot_file_of(name)) is None:
            return None
        if not file.is_file():
            raise ModuleNotFoundError(f"there is no file {file}, which a bot was loaded from")
        package = _package(BOT_PACKAGE + name.removeprefix(BOT_PACKAGE).partition(".")[0], file)
        if name == package.name:
            root = ModuleSpec(name, None, is_package=True)
            root.submodule_search_locations = [str(file.parent)]
            return root
        is_bot = name == package.bot
        spec = spec_from_file_location(name, file) if is_bot else PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, package)
        return spec


sys.meta_path.insert(0, _Finder())
