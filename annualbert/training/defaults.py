"""The epochs, batch, learning rate and initialisation that suit a model's size and its tokens.

docs/reference/method.md gives the reasons.
A change here changes fingerprints, so raise `VERSION` with it.
"""

import math
from typing import Any

from annualbert.config.model import Model

VERSION = 2
SUITED = {"epochs", "batch_size", "learning_rate", "init"}
PAPERS_EPOCHS = {"base": 2, "later": 1, "one_time": 1}
MOST_EPOCHS = 20
TOKENS_A_WEIGHT = 20
STEPS_FROM_SCRATCH, STEPS_OF_A_LATER_YEAR = 4000, 1000
FEWEST_TOKENS_A_STEP = 1024
TOKENS_FOR_ROBERTAS_INIT = 1e9
HIGHEST_RATE = 3e-3
TOKENS_OF_A_CONTINUED_YEAR, MOST_EPOCHS_CONTINUED = 50_000, 3


def suited(model: Model, phase: str, tokens: int, epochs: int | None = None) -> dict[str, Any]:
    """For a model with `tokens` of its own to train on. `epochs` is the user's, if they set it."""
    size, later = model.layers * model.hidden, phase == "later"
    weights, full_batch = 12 * size * model.hidden, 8 * size
    steps = STEPS_OF_A_LATER_YEAR if later else STEPS_FROM_SCRATCH
    wanted = steps * full_batch if later else TOKENS_A_WEIGHT * weights
    epochs = epochs or min(max(round(wanted / max(tokens, 1)), PAPERS_EPOCHS[phase]), MOST_EPOCHS)
    a_step = max(min(full_batch, epochs * tokens / steps), FEWEST_TOKENS_A_STEP)
    rate = min(1.5 / size, HIGHEST_RATE)
    return {
        "epochs": epochs,
        "batch_size": 2 ** max(0, round(math.log2(a_step / model.max_length))),
        "learning_rate": float(f"{rate:.0e}") / (2 if later else 1),
        "init": "roberta" if epochs * tokens >= TOKENS_FOR_ROBERTAS_INIT else "local",
    }


def suited_to_continuing(model: Model, tokens: int, epochs: int | None = None) -> dict[str, Any]:
    """For every year of a series that starts pretrained. Small batches get a lower rate."""
    epochs = epochs or min(
        math.ceil(TOKENS_OF_A_CONTINUED_YEAR / max(tokens, 1)), MOST_EPOCHS_CONTINUED
    )
    later = suited(model, "later", tokens, epochs)
    share = min(later["batch_size"] * model.max_length / (8 * model.layers * model.hidden), 1)
    return later | {"learning_rate": float(f"{later['learning_rate'] * share**0.25:.0e}")}
