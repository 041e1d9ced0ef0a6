"""Importing an optional library, which one of the distribution's extras installs."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import a module, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f"install redpoint-env's {extra} extra: pip install '.[{extra}]' in its folder"
        raise ImportError(f"{module} is not installed ({error}); {advice}") from None
