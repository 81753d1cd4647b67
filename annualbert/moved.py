"""A module that has moved can still be imported by the name under which it was released."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "analysis.catalogue": "tracks.catalogue",
    "analysis.records": "tracks.records",
    "analysis.rounds": "tracks.rounds",
    "series.blanks": "encoders.blanks",
    "series.history": "mining.words.history",
    "series.lexicon": "encoders.lexicon",
}
_NOW = {f"{__package__}.{old}": f"{__package__}.{new}" for old, new in MOVED.items()}


class OldNames(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _NOW else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_NOW[module.__name__])
