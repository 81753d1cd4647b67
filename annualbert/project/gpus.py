"""Whether this torch can train the configured model where it will run."""

import os
import shutil
from collections import Counter

from annualbert.config.schema import Config
from annualbert.project.findings import Remarks, Verdict
from annualbert.run import Run

# Layers times width squared: the laptop preset has 33,000 and the paper's model 7 million.
LARGEST_FOR_A_CPU = 1_000_000
_CUDA_BUILD = "Install the same version of torch for CUDA: https://pytorch.org/get-started"


def here(run: Run) -> Remarks:
    import torch

    devices = [torch.cuda.get_device_properties(n) for n in range(torch.cuda.device_count())]
    if devices:
        kinds = Counter(f"{each.name} ({each.total_memory / 2**30:.0f} GiB)" for each in devices)
        yield Verdict.OK, ", ".join(f"{count} × {kind}" for kind, count in kinds.items())
        if any(each.major < 8 for each in devices):
            yield Verdict.WARNING, "GPUs before Ampere have no fast bf16. Prefer newer ones."
        return
    if shutil.which("nvidia-smi") and os.environ.get("CUDA_VISIBLE_DEVICES") != "":
        cure = "See whether `nvidia-smi` lists one." if torch.version.cuda else _CUDA_BUILD
        yield Verdict.WARNING, f"NVIDIA's driver is here, but torch sees no GPU. {cure}"
    config = run.config
    shapes = [config.model] * run.has_series + [config.scilit.model] * bool(config.inputs.scilit)
    if any(shape.layers * shape.hidden**2 > LARGEST_FOR_A_CPU for shape in shapes):
        text = (
            "none, and a model of this size is beyond a CPU. Add `--profile slurm` on a cluster, "
            "or `--configfile workflow/presets/laptop.yaml` for a small model."
        )
        yield Verdict.PROBLEM, text
    else:
        yield Verdict.OK, "none; a model of this size trains on the CPU"


def for_a_cluster(config: Config, conda: bool) -> Remarks:
    """The login node's own GPUs say nothing, but its torch is the one that the jobs get."""
    if config.runtime.placeholder_gpus:
        text = "a job that sees no GPU will train on the CPU. On a real cluster, set "
        yield Verdict.WARNING, f"{text}`runtime.placeholder_gpus: false`."
    elif not conda:
        import torch

        if torch.version.cuda:
            yield Verdict.OK, f"torch {torch.__version__} is built for CUDA {torch.version.cuda}"
        else:
            yield Verdict.PROBLEM, f"torch {torch.__version__} is for CPUs only. {_CUDA_BUILD}"
