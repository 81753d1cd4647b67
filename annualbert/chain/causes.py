"""Why a model differs from the one that it replaces."""

from typing import Any, NamedTuple

from annualbert.corpus.terms import terms_of
from annualbert.storage.store import Store
from annualbert.training.job import Job

UPGRADE = "an upgrade of annualbert or a library changed its"


class Cause(NamedTuple):
    text: str
    only_upgrade: bool = False
    new_defaults: bool = False  # settings differ, and an upgrade may be why


def explain(old: Job, new: Job, store: Store) -> Cause:
    if old.fingerprint == new.fingerprint:
        return Cause("parent's weights changed" if new.parent else "it was deleted")
    before, after = dict(old.recipe), dict(new.recipe)
    new_arithmetic = before.pop("version") != after.pop("version")
    reasons = [change.replace("_", " ") for change in changes(before, after)]

    if not new.parent and old.origin != new.origin:
        return Cause("`training.start` changed")

    new_tokens = [file.digest for file in old.train] != [file.digest for file in new.train]
    new_words = old.vocabulary != new.vocabulary
    settings = changes(old.data["settings"], new.data["settings"])
    same_inputs = any(old.data[view] == new.data[view] for view in ("records", "raw_files"))
    if old.parent == new.parent and not reasons:
        if not (new_tokens or new_words):
            return Cause(f"{UPGRADE} training", only_upgrade=True)
        if same_inputs and not settings:
            return Cause(f"{UPGRADE} {'words' if new_words else 'text'}", only_upgrade=True)

    if new_tokens or new_words:
        reasons += settings
        if papers := _papers_changed(old, new, store):
            reasons.append(papers)
    if not reasons:
        reasons.append("parent changed" if old.parent != new.parent else "vocabulary changed")
    if new_arithmetic:
        reasons.append("the trainer was upgraded")
    new_settings = bool(settings) or before != after
    new_defaults = new_settings and old.data.get("defaults") != new.data["defaults"]
    return Cause(", ".join(reasons), new_defaults=new_defaults)


def changes(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    return [
        f"{key} {_show(before[key])} → {_show(value)}"
        for key, value in after.items()
        if key in before and before[key] != value
    ]


def _show(value: object) -> str:
    """As people write it in a config: 5e-4, null, true."""
    if isinstance(value, list) and len(value) == 1:
        return _show(value[0])
    if isinstance(value, float) and 0 < value < 0.01:
        digits, exponent = f"{value:e}".split("e")
        return f"{float(digits):g}e{int(exponent)}"
    return "null" if value is None else str(value).lower()


def _papers_changed(old: Job, new: Job, store: Store) -> str | None:
    from annualbert.corpus.shards import count_differences, read_hashes

    changed = 0
    for year in old.data["corpus"].keys() | new.data["corpus"].keys():
        entries = [job.data["corpus"].get(year) for job in (old, new)]
        if entries[0] == entries[1]:
            continue
        if any(entry and not store.holds(entry) for entry in entries):
            return f"{terms_of(new.data).papers} changed"
        hashes = (read_hashes(store / entry, "trained_text") if entry else {} for entry in entries)
        changed += count_differences(*hashes)
    return f"{terms_of(new.data).amount(changed)} changed" if changed else None
