"""From YAML to a `Config`, with errors that say what to write instead."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from annualbert.config.schema import Config
from annualbert.errors import UserError


def parse_config(values: Mapping[str, Any], files: Sequence[Path] = ()) -> Config:
    """Validate merged settings. `files` are searched, last first, for the place of a mistake."""
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = [f"  {_place(each, files)}{_explain(each)}" for each in error.errors()]
        raise UserError("\n".join(["The config cannot be used:", *problems])) from None


def load_config(files: Sequence[Path], changes: Mapping[str, Any] | None = None) -> Config:
    """Overlay files on the defaults, as Snakemake's `--configfile` does."""
    merged: dict[str, Any] = {}
    for file in files:
        try:
            values = yaml.safe_load(file.read_bytes()) or {}
        except (OSError, yaml.YAMLError) as error:
            raise UserError(f"Cannot read the config {file}: {error}") from None
        if not isinstance(values, dict):
            raise UserError(f"{file} must hold `key: value` settings, as config.yaml does.")
        merged = overlaid(merged, values)
    return parse_config(overlaid(merged, changes or {}), files)


def overlaid(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(settings)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(settings.get(key), dict)
        merged[key] = overlaid(settings[key], value) if nested else value
    return merged


def _keys(section: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield prefix + name
        if isinstance(field.default, BaseModel):
            yield from _keys(type(field.default), f"{prefix}{name}.")
        for item in get_args(field.annotation):  # of a list of sections
            if isinstance(item, type) and issubclass(item, BaseModel):
                yield from _keys(item, f"{prefix}{name}.")


def _nearest_key(wrong: str) -> str:
    keys = list(_keys(Config))
    section, _, name = wrong.rpartition(".")
    siblings = [key.rpartition(".")[2] for key in keys if key.rpartition(".")[0] == section]
    elsewhere = [key for key in keys if key.rpartition(".")[2] == name]
    if misspelt := get_close_matches(name, siblings, n=1, cutoff=0.75 if elsewhere else 0.6):
        return f"{section}.{misspelt[0]}".lstrip(".")
    return get_close_matches(wrong, elsewhere or keys, n=1, cutoff=0)[0]


def _explain(error: ErrorDetails) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        nearest = _nearest_key(".".join(part for part in error["loc"] if isinstance(part, str)))
        return f"there is no setting `{key}`. Did you mean `{nearest}`?"
    if error["type"] == "value_error":
        return f"{f'`{key}`: ' if key else ''}{error['ctx']['error']}."
    if error["type"] == "model_type":
        return f"`{key}` is {error['input']!r}, but it is a section: see its keys in config.yaml."
    return f"`{key}` is {error['input']!r}. {error['msg']}."


def _place(error: ErrorDetails, files: Sequence[Path]) -> str:
    for file in reversed(files):
        try:
            node = yaml.compose(file.read_bytes())
        except (OSError, yaml.YAMLError):
            continue
        line = None
        for part in (part for part in error["loc"] if isinstance(part, str)):
            pairs = node.value if isinstance(node, yaml.MappingNode) else []
            key, node = next((pair for pair in pairs if pair[0].value == part), (None, None))
            line = key and key.start_mark.line + 1
        if line:
            return f"{file}, line {line}: "
    return ""
