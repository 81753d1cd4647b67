"""Resume state: one file a checkpoint, named by its step and its own hash."""

import hashlib
from dataclasses import dataclass, field
from logging import getLogger
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn
from torch.optim import Optimizer

from annualbert.errors import UserError
from annualbert.files import atomically, file_digest
from annualbert.store import short

FORMAT = 1
KEPT = 2
log = getLogger(__name__)


@dataclass
class Position:
    """How far training has come. Batches, masks and dropout all follow from the step."""

    losses: list[float] = field(default_factory=list)
    device_seconds: float = 0.0

    @property
    def step(self) -> int:
        return len(self.losses)


def save_checkpoint(
    folder: Path, model: nn.Module, optimizer: Optimizer, position: Position
) -> None:
    tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
    tensors["format"] = torch.tensor(FORMAT)
    tensors["losses"] = torch.tensor(position.losses, dtype=torch.float32)
    tensors["device_seconds"] = torch.tensor(position.device_seconds, dtype=torch.float64)
    content = save({name: value.cpu() for name, value in tensors.items()})
    name = f"step-{position.step:09}-{short(hashlib.sha256(content).hexdigest())}.safetensors"
    with atomically(folder / name) as draft:
        draft.write_bytes(content)
    for old in _newest_first(folder)[KEPT:]:
        old.unlink()


def discard_damaged(folder: Path) -> None:
    """Leave the newest sound checkpoint as the newest."""
    for file in _newest_first(folder):
        if file.stem.endswith(short(file_digest(file))):
            return
        log.warning(f"{file} is damaged; falling back to the checkpoint before it.")
        file.unlink()


def load_checkpoint(folder: Path, model: nn.Module, optimizer: Optimizer) -> Position | None:
    files = _newest_first(folder)
    if not files:
        return None
    tensors = load_file(files[0])
    if tensors["format"] > FORMAT:
        raise UserError(f"{files[0]} was written by a later release. Upgrade annualbert.")
    model.load_state_dict({name: tensors[f"model/{name}"] for name in model.state_dict()})
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, value in tensors.items():
        if key.startswith("optimizer/"):
            _, index, name = key.split("/")
            state.setdefault(int(index), {})[name] = value.clone()
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return Position(tensors["losses"].tolist(), tensors["device_seconds"].item())


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("step-*.safetensors"), reverse=True)
