"""What the processes of a trial are told, and how they answer."""

from pathlib import Path

from pydantic import BaseModel

from annualbert.config.schema import Runtime
from annualbert.storage.store import Store
from annualbert.training.job import Recipe

EXCHANGE, DONE = "exchange", "done"
HANG_CURE = (
    "The usual cause is PCI access control (ACS) or the IOMMU, which block direct copies between "
    "cards. Run `export NCCL_P2P_DISABLE=1` and try again. If that cures it, keep it set for every "
    "run, and ask the administrators to turn ACS off. NCCL_DEBUG=INFO shows more."
)


class Trial(BaseModel):
    store: Store
    recipe: Recipe
    vocabulary_size: int
    runtime: Runtime = Runtime()
    seconds: float = 540  # in all, which leaves a minute of the ten to start and to stop
    exchange_seconds: float = 90
    timed_seconds: float = 10  # for each speed


def stage_file(scratch: Path) -> Path:
    """The first process writes here which test it is running, so that a hang can be named."""
    return scratch / "stage"


def say(verdict: str, topic: str, text: str) -> None:
    """A line in the columns of `annualbert check`."""
    print(f"{verdict:<8} {topic:<10} {text}", flush=True)
