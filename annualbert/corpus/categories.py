"""arXiv's categories under today's names, and the eight fields that they belong to."""

import re
from collections.abc import Iterable, Sequence

FIELDS = ("physics", "math", "cs", "q-bio", "q-fin", "stat", "eess", "econ")

_PHYSICS_ARCHIVES = (
    *("astro-ph", "cond-mat", "gr-qc", "hep-ex", "hep-lat", "hep-ph", "hep-th"),
    *("math-ph", "nlin", "nucl-ex", "nucl-th", "quant-ph"),
)
_FIELD_OF_ARCHIVE = {field: field for field in FIELDS} | dict.fromkeys(_PHYSICS_ARCHIVES, "physics")

_ALIASES = {
    "cs.NA": "math.NA",
    "cs.SY": "eess.SY",
    "math.IT": "cs.IT",
    "math.MP": "math-ph",
    "q-fin.EC": "econ.GN",
    "stat.TH": "math.ST",
}
_RETIRED_ARCHIVES = {
    "acc-phys": "physics.acc-ph",
    "adap-org": "nlin.AO",
    "alg-geom": "math.AG",
    "ao-sci": "physics.ao-ph",
    "atom-ph": "physics.atom-ph",
    "bayes-an": "physics.data-an",
    "chao-dyn": "nlin.CD",
    "chem-ph": "physics.chem-ph",
    "cmp-lg": "cs.CL",
    "comp-gas": "nlin.CG",
    "dg-ga": "math.DG",
    "funct-an": "math.FA",
    "mtrl-th": "cond-mat.mtrl-sci",
    "patt-sol": "nlin.PS",
    "plasm-ph": "physics.plasm-ph",
    "q-alg": "math.QA",
    "solv-int": "nlin.SI",
    "supr-con": "cond-mat.supr-con",
}
_TODAY = _ALIASES | _RETIRED_ARCHIVES

ARCHIVES = frozenset(_FIELD_OF_ARCHIVE) | frozenset(_RETIRED_ARCHIVES)
_CATEGORY = re.compile(r"([a-z-]+)(?:\.(?:[A-Z]{2}|[a-z-]+))?")


def canonical(categories: str | Iterable[str]) -> tuple[str, ...]:
    """Today's names, in the same order and without repeats. A string is split at spaces."""
    names = categories.split() if isinstance(categories, str) else categories
    return tuple(dict.fromkeys([_TODAY.get(name, name) for name in names]))


def is_arxiv_category(label: str) -> bool:
    match = _CATEGORY.fullmatch(label)
    return match is not None and match[1] in ARCHIVES


def major(category: str) -> str:
    """The field of a category. A label that is not arXiv's is its own field."""
    if not is_arxiv_category(category):
        return category
    return _FIELD_OF_ARCHIVE.get(_TODAY.get(category, category).partition(".")[0], category)


def primary_field(categories: Sequence[str]) -> str:
    return major(categories[0]) if categories else "none"


def is_cross_field(categories: str | Iterable[str]) -> bool:
    return len({major(category) for category in canonical(categories)}) > 1
