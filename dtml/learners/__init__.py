"""Learning algorithms, one family to a file. `supervised.py` has what they share."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    """So that `dtml.learners.network??` shows a file whose learners have not been used yet."""
    if not (name.isidentifier() and find_spec(f"{__name__}.{name}")):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
