"""How far each model is ahead of TF-IDF on a task, and whether the data shows that."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import norm, t

ERROR_RATE = 0.05  # for all of a model's tasks together


def lead(
    seeds: Sequence[np.ndarray], rival: np.ndarray, seeded: bool, tasks: int
) -> dict[str, Any]:
    """Each array has a row of draws of the score, and one of what chance would give it.

    A fine-tuned model needs two seeds. Of two methods that know nothing, neither is ahead.
    """
    level, own = 1 - ERROR_RATE / (2 * tasks), np.mean(seeds, axis=0)

    def reach(draws: np.ndarray) -> float:
        return float(norm.ppf(level) * draws[1:].std())

    ahead = own[0] - rival[0]
    if seeded and len(seeds) == 1:
        return {"lead": float(ahead[0]), "low": None, "high": None, "established": False}
    spread = np.std([each[0, 0] for each in seeds], ddof=1) if seeded else 0
    by_seed = t.ppf(level, len(seeds) - 1) * spread / len(seeds) ** 0.5 if seeded else 0
    width, knows = (
        float(np.hypot(reach(ahead), by_seed)),
        np.subtract(*(own if ahead[0] > 0 else rival)),
    )
    return {
        "lead": float(ahead[0]),
        "low": float(ahead[0] - width),
        "high": float(ahead[0] + width),
        "established": bool(abs(ahead[0]) > width and knows[0] > reach(knows)),
    }
