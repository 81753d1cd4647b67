"""Where a run's settings came from, so that a forgotten flag can be told from a change of mind."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

# A run that stops to ask suggests these, so leaving them out later is no forgotten flag.
_ANSWERS = ("approve", "frozen_through")
_SETTING_FLAGS = ("--configfile", "--configfiles", "--config", "-C")


class Invocation(BaseModel):
    words: list[str] = []  # Snakemake's other arguments
    config_files: list[str] = []
    overrides: dict[str, Any] = {}  # of `--config`

    @classmethod
    def of(cls, arguments: Sequence[str], files: Sequence[Path], config: Mapping[str, Any]) -> Self:
        paths = (file.resolve() for file in files)
        here = Path.cwd()
        return cls(
            words=list(_without_settings(arguments)),
            config_files=[str(p.relative_to(here) if p.is_relative_to(here) else p) for p in paths],
            overrides={key: value for key, value in config.items() if key != "approve"},
        )

    def departs_from(self, last: Self) -> bool:
        """Other config files, or a `--config` setting that the last run had and this one lacks."""
        dropped = last.overrides.keys() - self.overrides.keys() - set(_ANSWERS)
        return self.config_files != last.config_files or bool(dropped)

    def command(self, *targets: object, approve: str | None = None) -> str:
        """With `targets`, it keeps of the other arguments only the profile."""
        words = [*map(str, targets), *self._profile()] if targets else self.words
        pairs = self.overrides | ({"approve": approve} if approve else {})
        config = [f"{key}={v if isinstance(v, str) else json.dumps(v)}" for key, v in pairs.items()]
        files = ["--configfile", *self.config_files] if self.config_files else []
        return shlex.join(["snakemake", *words, *files, *["--config"] * bool(config), *config])

    def _profile(self) -> list[str]:
        words = [part for word in self.words for part in word.split("=", 1)]
        return words[words.index("--profile") :][:2] if "--profile" in words else []


def _without_settings(arguments: Sequence[str]) -> Iterator[str]:
    skipping = False
    for word in arguments:
        if word.startswith("-"):
            skipping = word.partition("=")[0] in _SETTING_FLAGS
        if not skipping:
            yield word
