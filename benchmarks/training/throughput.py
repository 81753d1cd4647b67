"""Tokens a second and memory, beside the stock trainer, on this machine's CPU or first GPU.

`make bench` runs it, and it writes results/bench.json.
"""

import argparse
import json
import platform
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers

from annualbert.config.schema import Runtime
from annualbert.storage import layout
from annualbert.storage.files import write_json
from annualbert.storage.store import Store
from annualbert.training.batches import Schedule, open_rows
from annualbert.training.job import training_flops
from annualbert.training.worker import precision
from benchmarks.training.contestants import OURS, PACKED, PADDED, Contestant, now
from benchmarks.training.matmul import matmul_rates
from benchmarks.training.tokenizing import tokenizing
from benchmarks.training.workloads import PRETRAINED, generated_job

FORMAT = 1
ON_GPU = torch.cuda.is_available()
# Each trainer takes its batch in one pass, so the peer's memory limits it.
BATCH = {"base": 16 if ON_GPU else 4, "laptop": 16, PRETRAINED: 32 if ON_GPU else 8}
TOKENS = 1_000_000


def spread(values: list[float]) -> dict[str, float]:
    return {"median": median(values), "min": min(values), "max": max(values)}


def race(size: str, rounds: int, seconds: float) -> dict[str, Any]:
    """Each round gives every trainer a turn, in an order that rotates."""
    names, batch = [OURS, PACKED, PADDED], BATCH[size]
    # A job of real length would be compiled on a GPU; this one is too short to be.
    runtime = Runtime(micro_batch=batch, compile=ON_GPU and size != "laptop")
    rates: dict[str, list[float]] = {name: [] for name in names}
    matmul: dict[str, list[float]] = {"peak": [], "sustained": []}
    with TemporaryDirectory() as folder, ExitStack() as running:
        job, store = generated_job(size, batch, TOKENS, Path(folder)), Store(Path(folder))
        field = {n: running.enter_context(Contestant(n, job, store, runtime)) for n in names}
        for number in range(rounds):
            for kind, rate in matmul_rates(seconds).items():
                matmul[kind].append(rate)
            for name in names[number % 3 :] + names[: number % 3]:
                rates[name].append(field[name].turn(seconds))
    # After the last layer's attention, three of its four matrices skip the unmasked tokens.
    skipped = (1 - job.recipe.mask_rate) * 54 * job.recipe.hidden**2
    flops = training_flops(job) / job.tokens_seen - skipped
    return {
        "batch": batch,
        "compiled": runtime.compile,
        "words": job.vocabulary_size,
        "tokens_per_second": {name: spread(rates[name]) for name in names},
        "speedup": {
            peer: spread([a / b for a, b in zip(rates[OURS], rates[peer], strict=True)])
            for peer in names[1:]
        },
        "peak_bytes": {name: field[name].peak_bytes for name in names},
        "flops_per_token": flops,
        "matmul_flops_per_second": {kind: spread(values) for kind, values in matmul.items()},
        # Of the operations that our trainer needs, so the peer's needless ones do not count.
        "share_of_matmul": {
            kind: {name: median(rates[name]) * flops / median(values) for name in names}
            for kind, values in matmul.items()
        },
    }


def memory_by_corpus(seconds: float) -> dict[int, int]:
    """Our peak at laptop size, by the corpus's tokens. The start reads all of them."""
    peaks = {}
    for tokens in (10 * TOKENS, 100 * TOKENS):
        with TemporaryDirectory() as folder:
            job = generated_job("laptop", BATCH["laptop"], tokens, Path(folder))
            with Contestant(OURS, job, Store(Path(folder)), Runtime()) as trainer:
                trainer.turn(seconds)
        peaks[job.tokens] = trainer.peak_bytes
    return peaks


def feeding_rate() -> float:
    """Tokens a second that one thread reads and masks, in the paper's batches."""
    with TemporaryDirectory() as folder:
        job = generated_job("base", 256, TOKENS, Path(folder))
        blocks = open_rows(Path(folder), job.train, job)
        batches = Schedule(blocks, job.recipe, salt=0).from_step(0)
        started = now()
        return sum(batch.inputs.size for batch in islice(batches, 200)) / (now() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=5, help="of a turn, at least")
    parser.add_argument("--output", type=Path, default=layout.RESULTS / "bench.json")
    parser.add_argument("--only", choices=BATCH, help="one race alone, which is printed")
    arguments = parser.parse_args()
    if arguments.only:
        return print(
            json.dumps(race(arguments.only, arguments.rounds, arguments.seconds), indent=1)
        )
    base, laptop, pretrained = (race(size, arguments.rounds, arguments.seconds) for size in BATCH)
    tokenized = tokenizing(arguments.rounds)
    headline = {
        "speedup_base": base["speedup"][PACKED]["median"],
        "speedup_laptop": laptop["speedup"][PACKED]["median"],
        "speedup_pretrained": pretrained["speedup"][PACKED]["median"],
        "memory_ratio_base": base["peak_bytes"][OURS] / base["peak_bytes"][PACKED],
        "share_of_matmul_base": base["share_of_matmul"]["peak"][OURS],
        "share_of_sustained_matmul_base": base["share_of_matmul"]["sustained"][OURS],
        "tokenizing_ratio": median(tokenized["ratios"]),
    }
    details = {
        "device": torch.cuda.get_device_name() if ON_GPU else f"CPU ({platform.machine()})",
        "threads": torch.get_num_threads(),
        "precision": "bf16" if precision() == "bf16" else "fp32",
        "versions": {"torch": torch.__version__, "transformers": transformers.__version__},
        "data": "generated",
        "base": base,
        "laptop": laptop,
        PRETRAINED: pretrained,
        "peak_bytes_by_corpus_tokens": memory_by_corpus(arguments.seconds),
        "tokenizing": tokenized,
        "feeding_tokens_per_second": feeding_rate(),
    }
    write_json(arguments.output, {"format": FORMAT, **headline, **details})
    print(json.dumps(headline, indent=1), f"The rest is in {arguments.output}.", sep="\n")


if __name__ == "__main__":
    main()
