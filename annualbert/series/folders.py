"""Finding one Hugging Face model a year in a folder, and what each says about itself."""

import re
from pathlib import Path
from typing import Any

from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.training.provenance import read_provenance
from annualbert.training.start import Start

_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")


def find_models(root: Path) -> dict[int, Path]:
    """Beside `M_2014` and its like, other folders are not part of the series."""
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give the one that holds a model for each year.")
    ours = [name for name in layout.published_names(root) if name != layout.ONE_TIME]
    if ours:
        return {int(name): layout.model(name, root) for name in ours}
    models: dict[int, Path] = {}
    for folder in sorted(config.parent for config in root.glob("[!.]*/config.json")):
        # A trainer's checkpoint-2000 counts steps.
        years = [*map(int, _YEAR.findall(re.sub(r"(checkpoint|step)[-_]?\d+", "", folder.name)))]
        if len(years) > 1:
            raise UserError(f"The name of {folder} holds several years. Keep only its last year.")
        if years and models.setdefault(years[0], folder) != folder:
            raise UserError(
                f"{models[years[0]]} and {folder} are both models of {years[0]}. Move one of them."
            )
    if not models:
        cure = "Each needs a folder with the year in its name, such as M_2015, and a config.json."
        if layout.published_names(root / layout.RESULTS):
            cure = f"Give {root / layout.RESULTS}."
        raise UserError(f"{root} holds no yearly models. {cure}")
    return dict(sorted(models.items()))


def description(folder: Path) -> dict[str, Any]:
    """What one of our models says about its text. Other people's say nothing."""
    if not (folder / layout.PROVENANCE).is_file():
        return {}
    return read_provenance(folder)["job"].get("data") or {}


def starting_model(folder: Path) -> Start | None:
    ours = (folder / layout.PROVENANCE).is_file()
    start = read_provenance(folder)["job"].get("start") if ours else None
    return Start(**start) if start else None
