"""Naming the models that do no better on held-out text than what they should improve on."""

from collections.abc import Mapping
from typing import Any

from annualbert.storage import layout

_RIVALS = {"bigram_loss": "a bigram model", "start_loss": "the starting model"}


def rival_of(provenance: Mapping[str, Any]) -> tuple[str, float] | None:
    """The name and the held-out loss of the baseline that a model was compared with."""
    return next(((n, provenance[key]) for key, n in _RIVALS.items() if provenance.get(key)), None)


def weak_models(provenances: Mapping[str, Mapping[str, Any]]) -> str | None:
    weak = {
        f"{layout.title(name)} ({each['heldout_loss']:.2f} nats against {rival[1]:.2f})": rival[0]
        for name, each in provenances.items()
        if (rival := rival_of(each)) and each["heldout_loss"] >= rival[1]
    }
    if not weak:
        return None
    return (
        f"{', '.join(weak)} {'does' if len(weak) == 1 else 'do'} not beat {max(weak.values())} on "
        "held-out text, and should not be published. Use more text or more epochs, or leave the "
        "settings under `training` to their defaults."
    )
