"""Sparing a job the seconds that its libraries would waste at its start and end."""

import atexit
import gc
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

# spaCy, NLTK and pyarrow load these wherever they are installed. envs/corpus.yaml has none.
_UNUSED_ON_TEXT = ("torch", "scipy", "sklearn", "pandas")
_STEPS_ON_TEXT = ("extract", "corpus", "vocabulary", "tokens")


class _WithoutTheUnused(PathFinder):
    """To every way of asking, they are not installed; pyarrow trips on a None in sys.modules."""

    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return None if fullname in _UNUSED_ON_TEXT else super().find_spec(fullname, path, target)


def exit_quickly() -> None:
    """Python would search every object for cycles as it exits, which with torch takes a second."""
    atexit.register(gc.freeze)


def trim_overhead(step: str) -> None:
    """Only for a process that does nothing but this step."""
    exit_quickly()
    if step in _STEPS_ON_TEXT:
        sys.meta_path[sys.meta_path.index(PathFinder)] = _WithoutTheUnused
