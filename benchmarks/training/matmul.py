"""How fast this device multiplies matrices, in the precision that training uses."""

import torch

from annualbert.training.worker import precision
from benchmarks.training.contestants import now

Shape = tuple[int, int, int]


def matmul_rates(seconds: float) -> dict[str, float]:
    """Operations a second: the best short burst of any shape, and that shape kept up for a turn.

    They differ where a card throttles, or a core is shared with other machines.
    """
    shapes = [(512, 768, 768), (2048, 768, 3072), (2048, 2048, 2048)]
    shapes += [(8192, 8192, 8192)] * torch.cuda.is_available()
    peak, best = max((_rate(shape, 0), shape) for shape in shapes * 3)
    return {"peak": peak, "sustained": _rate(best, seconds)}


def _rate(shape: Shape, seconds: float) -> float:
    device, repeats = ("cuda", 50) if torch.cuda.is_available() else ("cpu", 2)
    dtype = torch.bfloat16 if precision() == "bf16" else torch.float32
    rows, inner, columns = shape
    sizes = (rows, inner), (inner, columns), (rows, columns)
    left, right, product = (torch.randn(size, device=device, dtype=dtype) for size in sizes)
    started, products = now(), 0
    while not products or now() - started < seconds:
        for _ in range(repeats):
            torch.mm(left, right, out=product)
        products += repeats
    return products * 2 * rows * inner * columns / (now() - started)
