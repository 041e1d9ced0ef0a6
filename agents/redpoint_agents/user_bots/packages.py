"""The import machinery that gives each version of a bot's file a Python package of its own.

Python keeps one module of each name. Two copies of a bot's folder that both say `import helper`
would share one helper, and an edited file would never be read again. So:

1. The bot's file and its neighbours (the modules beside it) are loaded into a package whose name
   holds the file's path and a digest of the code. `_BotFinder` finds such a package from its name
   alone, so any process can import what a pickle names.
2. `_RedirectingLoader` rewrites `import helper` in their code to import from that package.
3. While one of them is being loaded, or the bot is being made, `_PlainNameFinder` answers to the
   plain name too. That serves `pickle` and `import_module`, which take a name as text.
"""

import ast
import contextlib
import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from redpoint_agents.user_bots.neighbours import neighbours

# A package's name is this, the file's path in hexadecimal, "_" and the version. Users' pickles hold
# such names, so the form must not change.
_PREFIX = "redpoint_agents.user_bots.file_"


class BotPackage:
    """The package of one version of a bot's file and its neighbours."""

    def __init__(self, name: str, file: Path) -> None:
        self.name = name
        self.bot_module = f"{name}.{file.stem.replace('.', '_')}"
        self._neighbours = neighbours(file.parent)

    def owns(self, module: str) -> bool:
        """Whether a plain module name means one of the neighbours, or a module inside one."""
        return module.partition(".")[0] in self._neighbours

    def redirect_imports(self, code: ast.Module) -> None:
        """Point every import of a neighbour into this package, in place."""
        for node in ast.walk(code):
            if isinstance(node, ast.Import):
                node.names = [new for alias in node.names for new in self._redirected(alias)]
            elif isinstance(node, ast.ImportFrom):
                is_absolute = node.level == 0
                if is_absolute and self.owns(str(node.module)):
                    node.module = f"{self.name}.{node.module}"

    def _redirected(self, alias: ast.alias) -> list[ast.alias]:
        """What takes the place of one name in an `import` statement."""
        if not self.owns(alias.name):
            return [alias]
        in_package = f"{self.name}.{alias.name}"
        if alias.asname:
            return [ast.alias(in_package, alias.asname)]
        # `import a.b` loads `a.b`, and then binds `a`.
        top = alias.name.partition(".")[0]
        return [ast.alias(in_package, top), ast.alias(f"{self.name}.{top}", top)]

    @contextlib.contextmanager
    def plain_names(self) -> Iterator[None]:
        """Within the block, any import finds the neighbours by their plain names."""
        namesakes = self._pop_plain_modules()
        finder = _PlainNameFinder(self)
        sys.meta_path.insert(0, finder)
        try:
            yield
        finally:
            sys.meta_path.remove(finder)
            self._pop_plain_modules()
            sys.modules.update(namesakes)

    def _pop_plain_modules(self) -> dict[str, ModuleType]:
        """Take out of `sys.modules` whatever it holds under the neighbours' plain names."""
        return {name: sys.modules.pop(name) for name in list(sys.modules) if self.owns(name)}


def package_for(file: Path, version: str) -> BotPackage:
    """The package for a bot's file. `version` is a digest that changes whenever its code does."""
    return _package_named(f"{_PREFIX}{os.fsencode(file).hex()}_{version}")


@cache
def _package_named(name: str) -> BotPackage:
    return BotPackage(name, _bot_file_of(name))


def _bot_file_of(package_name: str) -> Path:
    """The file whose path a package's name holds."""
    hexadecimal = package_name.removeprefix(_PREFIX).partition("_")[0]
    return Path(os.fsdecode(bytes.fromhex(hexadecimal)))


class _BotFinder(MetaPathFinder):
    """Finds the bots' packages, and the modules in them."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            return None
        package_name = _PREFIX + name.removeprefix(_PREFIX).partition(".")[0]
        file = _bot_file_of(package_name)
        if not file.is_file():
            raise ModuleNotFoundError(f"there is no file {file}, which a bot was loaded from")
        package = _package_named(package_name)
        if name == package.name:
            package_spec = ModuleSpec(name, None, is_package=True)
            package_spec.submodule_search_locations = [str(file.parent)]
            return package_spec
        if name == package.bot_module:  # By its path, since a file's name may be no module's.
            spec = spec_from_file_location(name, file)
        else:
            spec = PathFinder.find_spec(name, path)
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _RedirectingLoader(name, spec.loader.path, package)
        return spec


class _RedirectingLoader(SourceFileLoader):
    """Loads a source file with its imports of neighbours pointed into the bot's package."""

    def __init__(self, name: str, path: str, package: BotPackage) -> None:
        super().__init__(name, path)
        self._package = package

    def get_code(self, fullname: str) -> CodeType:
        """Compile the file anew. `__pycache__` is left to the code that Python itself would run."""
        code = ast.parse(self.get_data(self.path), self.path)
        self._package.redirect_imports(code)
        return compile(ast.fix_missing_locations(code), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        with self._package.plain_names():
            super().exec_module(module)


class _PlainNameFinder(MetaPathFinder, Loader):
    """Answers an import of a neighbour's plain name with that module in the bot's package."""

    def __init__(self, package: BotPackage) -> None:
        self._package = package

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, loader=self) if self._package.owns(name) else None

    def exec_module(self, module: ModuleType) -> None:
        # An import returns whatever `sys.modules` holds afterwards, so the blank `module` is lost.
        name = module.__name__
        sys.modules[name] = importlib.import_module(f"{self._package.name}.{name}")


sys.meta_path.insert(0, _BotFinder())
