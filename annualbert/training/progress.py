"""Tokens a second, loss and time left: a bar on a terminal, and lines in the log."""

import time
from datetime import timedelta
from logging import getLogger
from statistics import fmean

from tqdm import tqdm

from annualbert.logs import NOT_ON_A_TERMINAL

log = getLogger(__name__)


class Progress:
    def __init__(
        self,
        name: str,
        steps: int,
        first: int,
        tokens_a_step: float,
        every: float,
        flops_a_step: float,
    ) -> None:
        self._name, self._steps, self._first, self._every = name, steps, first, every
        self._tokens_a_step, self._flops_a_step = tokens_a_step, flops_a_step
        self._started = self._logged = time.monotonic()
        self._bar = tqdm(
            desc=name,
            total=steps,
            initial=first,
            disable=None,  # unless on a terminal
            bar_format="{desc} {percentage:3.0f}%|{bar}| {n}/{total}{postfix}",
        )

    def update(self, losses: list[float]) -> None:
        now, step = time.monotonic(), len(losses)
        steps_a_second = (step - self._first) / max(now - self._started, 1e-9)
        left = timedelta(seconds=round((self._steps - step) / steps_a_second))
        status = (
            f"loss {fmean(losses[-50:]):.3f}, "
            f"{steps_a_second * self._tokens_a_step:,.0f} tokens/s, "
            f"{steps_a_second * self._flops_a_step / 1e12:.3g} TFLOPS, {left} left"
        )
        self._bar.set_postfix_str(status, refresh=False)
        self._bar.update(step - self._bar.n)
        if now - self._logged >= self._every or step == self._steps:
            self._logged = now
            log.info(f"{self._name} step {step}/{self._steps}: {status}", extra=NOT_ON_A_TERMINAL)

    def close(self) -> None:
        self._bar.close()
