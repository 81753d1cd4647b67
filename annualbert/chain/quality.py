"""Naming the models that have learned no more than counting pairs of words would give."""

from collections.abc import Mapping
from typing import Any

from annualbert.storage import layout


def weak_models(provenances: Mapping[str, Mapping[str, Any]]) -> str | None:
    weak = [
        f"{layout.title(name)} ({each['heldout_loss']:.2f} nats against {each['bigram_loss']:.2f})"
        for name, each in provenances.items()
        if each.get("bigram_loss") and each["heldout_loss"] >= each["bigram_loss"]
    ]
    if not weak:
        return None
    return (
        f"{', '.join(weak)} {'does' if len(weak) == 1 else 'do'} not beat a bigram model on "
        "held-out text, and should not be published. Use more text or more epochs, or leave the "
        "settings under `training` to their defaults."
    )
