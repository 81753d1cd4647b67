"""The tests of a trial, in their order. Every process runs them all, and the first reports."""

import logging
import math
import sys
import time
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from annualbert.errors import UserError
from annualbert.logs import reporting_to
from annualbert.storage.files import remove
from annualbert.training.model import MaskedLM
from annualbert.training.trainer import GPU_STEPS_BETWEEN_SYNCS, Speedups, Trainer
from annualbert.training.trial import peaks
from annualbert.training.trial.bench import ENDLESS, Bench
from annualbert.training.trial.record import Measurement, shape_of
from annualbert.training.trial.spec import DONE, EXCHANGE, Trial

# The relative error allowed in each weight's gradient. The loss is allowed a tenth of it.
FP32_TOLERANCE, BF16_TOLERANCE = 2e-3, 0.1
# Some gradients are zero but for rounding, so this share of the whole is added to each one's norm.
FLOOR = 0.01
EXCHANGED_FLOATS = 2**24
NAMES = {"fused_qkv": "the fused QKV projection", "bf16_exchange": "the exchange in bf16"}


class Checks:
    def __init__(self, bench: Bench, deadline: float) -> None:
        self.bench, self.deadline, self.runtime = bench, deadline, bench.trial.runtime
        self.speedups = Speedups.on(bench.accelerator)
        self.bf16 = bench.accelerator.mixed_precision == "bf16"
        wanted = bench.on_gpu if self.runtime.compile is None else self.runtime.compile
        self.compiled = wanted and bench.trial.recipe.packed
        self._on_the_cpu: tuple[float, list[Tensor]] | None = None

    def run(self) -> None:
        bench, recipe = self.bench, self.bench.trial.recipe
        text = (
            f"{bench.processes} × {bench.device_name}, torch {torch.__version__}; depth "
            f"{recipe.layers}, width {recipe.hidden}, {bench.trial.vocabulary_size:,} words"
        )
        bench.say("ok", "devices", text)
        self.exchange()
        self.arithmetic()
        self.save_and_resume()
        self.compiled_step()
        self.speeds()
        bench.accelerator.end_training()
        bench.begin(DONE)

    def exchange(self) -> None:
        bench, count = self.bench, self.bench.processes
        if count == 1:
            return bench.say("skipped", EXCHANGE, "there is only one device")
        bench.begin(EXCHANGE)
        number = bench.accelerator.process_index + 1.0
        own = torch.full((EXCHANGED_FLOATS,), number).to(bench.device)
        for _ in range(2):  # the first also connects them
            started = time.perf_counter()
            if not bench.accelerator.reduce(own, "sum").eq(count * (count + 1) / 2).all():
                raise UserError("A sum over the devices came out wrong.")
        rate = own.nbytes / (time.perf_counter() - started) / 1e9
        bench.say("ok", EXCHANGE, f"{count} devices sum correctly, at {rate:.2g} GB/s")

    def arithmetic(self) -> None:
        """One thing is added at a time, so that the first failure names its cause."""
        bench, fused = self.bench, self.speedups._replace(bf16_exchange=False)
        self._compare("gradients", "in fp32", Speedups(), bf16=False)
        if fused.fused_qkv:
            self._compare("gradients", f"with {NAMES['fused_qkv']}", fused, bf16=False)
        if not self.bf16:
            device = "this GPU has no fast bf16, and" if bench.on_gpu else "a CPU"
            return bench.say("skipped", "bf16", f"{device} trains in fp32")
        self._compare("bf16", "in bf16", fused, bf16=True)
        if self.speedups.bf16_exchange:
            self._compare("bf16", f"with {NAMES['bf16_exchange']}", self.speedups, bf16=True)

    def compiled_step(self) -> None:
        if self.compiled:
            return self._compare("compiled", "compiled", self.speedups, self.bf16, compiled=True)
        if not self.bench.trial.recipe.packed:
            reason = "rows that are not packed are never compiled"
        elif self.runtime.compile is None:
            reason = "a CPU compiles only with `runtime.compile: true`"
        else:
            reason = "`runtime.compile` is false"
        self.bench.say("skipped", "compiled", reason)

    def _compare(
        self, topic: str, how: str, speedups: Speedups, bf16: bool, compiled: bool = False
    ) -> None:
        bench = self.bench
        bench.begin(topic)
        job = bench.job(bench.processes, ENDLESS, dropout=0.0, mask_rate=0.5)
        trainer = bench.trainer(job, speedups, compiled, autocast=bf16)
        assert isinstance(trainer.model, MaskedLM)
        if compiled and bench.mean(not trainer.model.compiled):
            self.compiled = False
            text = "torch.compile fails here (see above), so training will go without, more slowly"
            return bench.say("warning", topic, text)
        self._on_the_cpu = self._on_the_cpu or self._reference(trainer)  # all start from one seed
        expected_loss, expected = self._on_the_cpu
        loss = bench.mean(trainer.backward(0, next(trainer.schedule.from_step(0))).item())
        loss *= bench.processes
        error = worst_error([each.cpu() for each in _gradients(trainer.model)], expected)
        text = (
            f"{how}: loss {loss:.4f} against {expected_loss:.4f} in plain fp32 on the CPU; "
            f"gradients differ by {error:.1e}"
        )
        allowed = BF16_TOLERANCE if bf16 else FP32_TOLERANCE
        if not (error <= allowed and math.isclose(loss, expected_loss, rel_tol=allowed / 10)):
            cure = "Try another node; if it fails alike, report this output."
            raise UserError(
                f"Wrong arithmetic {text}, where {allowed:g} is allowed. Do not train so. "
                + ("Set `runtime.compile: false`." if compiled else cure)
            )
        bench.say("ok", topic, text)

    def _reference(self, trainer: Trainer) -> tuple[float, list[Tensor]]:
        """By autograd, without the trainer's passes. Each process takes one block."""
        bench, model = self.bench, MaskedLM(trainer.recipe, trainer.job.vocabulary_size)
        model.load_state_dict(trainer.model.state_dict())
        batch, index = next(trainer.schedule.from_step(0)), bench.accelerator.process_index
        own = batch.select(slice(index, index + 1))
        logits = model.logits(torch.tensor(own.inputs), torch.tensor(np.flatnonzero(own.chosen)))
        loss = cross_entropy(logits, torch.tensor(own.original[own.chosen]), reduction="sum")
        loss = loss / max(int(batch.chosen.sum()), 1)
        loss.backward()
        summed = [
            bench.accelerator.reduce(each.to(bench.device), "sum").cpu()
            for each in (loss.detach(), *_gradients(model))
        ]
        return summed[0].item(), summed[1:]

    def save_and_resume(self) -> None:
        bench, training = self.bench, self.bench.training
        bench.begin("resume")
        stops_at = GPU_STEPS_BETWEEN_SYNCS if bench.on_gpu else 1
        job, asked = bench.job(bench.processes, 2 * stops_at), []

        def stop() -> bool:
            asked.append(time.monotonic())
            return True

        def finish(trainer: Trainer) -> tuple[list[float], float]:
            state = _state(trainer)
            trainer.run(training, lambda: False)
            return state, trainer.heldout_loss() or 0.0

        trainer = bench.trainer(job, self.speedups)
        trainer.run(training, stop)
        bench.accelerator.wait_for_everyone()
        seconds = time.monotonic() - asked[0]
        saved, unbroken = finish(trainer)
        del trainer
        loaded, resumed = finish(bench.trainer(job, self.speedups))
        # A GPU adds up in no fixed order, so two runs from one state drift apart.
        if loaded != saved or not math.isclose(resumed, unbroken, rel_tol=0.05 * bench.on_gpu):
            raise UserError(
                f"A resumed run did not continue where it was saved (loss {resumed:.4f} against "
                f"{unbroken:.4f}). Check the file system of {bench.trial.store.root}."
            )
        bench.accelerator.wait_for_everyone()
        if bench.accelerator.is_main_process:
            remove(training.checkpoints)
        bench.accelerator.wait_for_everyone()
        text = f"saved in {seconds:.1f} s, and resumed with the same weights and optimizer"
        if 2 * seconds > self.runtime.save_margin_seconds:
            cure = f"Raise `runtime.save_margin_seconds` to {math.ceil(3 * seconds)}."
            return bench.say("warning", "resume", f"{text}. {cure}")
        bench.say("ok", "resume", text)

    def speeds(self) -> None:
        bench, started = self.bench, time.time()
        bench.begin("speed")
        rate = self._blocks_a_second(self.speedups)
        took = time.time() - started
        if bench.accelerator.is_main_process:
            self._report(rate)
        for name in reversed(Speedups._fields):  # the exchange needs no new compilation
            if not getattr(self.speedups, name):
                needs = "a GPU" if name == "fused_qkv" else "several GPUs with bf16"
                bench.say("skipped", "speed", f"{NAMES[name]} is only for {needs}")
            elif bench.mean(time.time() + 2 * took > self.deadline):
                bench.say("skipped", "speed", f"no time is left to go without {NAMES[name]}")
            else:
                without = self._blocks_a_second(self.speedups._replace(**{name: False}))
                text = f"{without * bench.width:,.0f} tokens/s without {NAMES[name]}"
                bench.say("ok", "speed", f"{text}, which gains {rate / without - 1:+.1%}")

    def _blocks_a_second(self, speedups: Speedups) -> float:
        bench = self.bench
        if self.compiled:
            torch.compiler.reset()  # or the variants would use up torch's limit on compilations
        trainer = bench.trainer(bench.job(bench.blocks, ENDLESS), speedups, self.compiled)
        shares, at_once = enumerate(trainer.shares(0)), 5 if bench.on_gpu else 1

        def seconds_of_some_steps() -> float:
            started = time.perf_counter()
            losses = [trainer.step(step, share) for step, share in islice(shares, at_once)]
            if not math.isfinite(bench.mean(torch.stack(losses).sum().item())):
                raise UserError("The loss stopped being finite. Do not train on these devices.")
            return bench.mean(time.perf_counter() - started)

        seconds_of_some_steps()  # the first steps allocate
        steps, seconds = 0, 0.0
        while seconds < bench.trial.timed_seconds:
            steps, seconds = steps + at_once, seconds + seconds_of_some_steps()
        return steps * bench.blocks / seconds

    def _report(self, blocks_a_second: float) -> None:
        bench, recipe = self.bench, self.bench.trial.recipe
        measured = Measurement(
            measured_at=datetime.now(UTC).isoformat(timespec="seconds"),
            shape=shape_of(recipe),
            device=bench.device_name,
            devices=bench.processes,
            tokens_a_second=blocks_a_second * bench.width,
            flops=blocks_a_second * bench.flops_a_block / bench.processes,
        )
        measured.save(bench.trial.store)
        peak, of_what = peaks.listed_peak(bench.device_name), "the card's dense bf16 peak"
        if not peak:
            peak = peaks.matmul_rate(bench.device, torch.bfloat16 if self.bf16 else torch.float32)
            of_what = "its measured rate on large matrices"
        text = (
            f"{measured.tokens_a_second:,.0f} tokens/s; {measured.flops / 1e12:.3g} TFLOPS a "
            f"device, {measured.flops / peak:.0%} of {of_what}"
        )
        if bench.blocks < recipe.batch_size:
            text += f" (with {bench.blocks} of the {recipe.batch_size} blocks of a step)"
        bench.say("ok", "speed", text)


def worst_error(found: list[Tensor], expected: list[Tensor]) -> float:
    """The largest relative error of any one weight's gradient; NaN if any is."""
    norms = torch.stack([each.norm() for each in expected])
    errors = torch.stack([(a - b).norm() for a, b in zip(found, expected, strict=True)])
    return (errors / (norms + FLOOR * norms.norm())).max().item()


def _gradients(model: MaskedLM) -> list[Tensor]:
    return [weights.grad for weights in model.parameters() if weights.grad is not None]


def _state(trainer: Trainer) -> list[float]:
    """The step, and a sum for each tensor that a checkpoint must bring back."""
    tensors = [*trainer.model.state_dict().values()]
    for state in trainer.optimizer.state_dict()["state"].values():
        tensors += state.values()
    sums = (each.sum(dtype=torch.float64).item() for each in tensors)
    return [trainer.position.step, *sorted(sums)]


def main(trial: Trial, scratch: Path, deadline: float) -> None:
    logging.getLogger("annualbert").setLevel(logging.WARNING)
    try:
        Checks(Bench(trial, scratch), deadline).run()
    except torch.OutOfMemoryError:
        raise UserError(
            "The GPU ran out of memory. See with `nvidia-smi` whether another process shares it, "
            f"or lower `runtime.micro_batch` (now {trial.runtime.micro_batch})."
        ) from None
    except KeyboardInterrupt:  # the supervisor had it too, and says so
        sys.exit(1)


if __name__ == "__main__":
    with reporting_to(None):
        main(Trial.model_validate_json(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
