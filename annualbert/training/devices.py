"""Proof that torch can compute on the GPUs that it counts, and the cure when it cannot."""

import re
import subprocess
import sys
from functools import cache

import torch

from annualbert.errors import UserError

PATIENCE_SECONDS = 300  # a cold network file system takes minutes to deliver CUDA's libraries
ON_THE_CPU = 'To use the CPU instead, set CUDA_VISIBLE_DEVICES="".'
# By NVIDIA's table of minor version compatibility.
OLDEST_DRIVER_OF_CUDA_12, OLDEST_DRIVER_OF_CUDA_13 = 525, 580


@cache
def prove(gpus: int) -> None:
    """Multiply matrices on each GPU.

    A child process does it. This one would keep memory on each card, and block an exclusive one.
    """
    if not gpus:
        return
    command = [sys.executable, "-m", __name__, str(gpus)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        reason = f"no answer in {PATIENCE_SECONDS} s"
    else:
        if not done.returncode:
            return
        reason = done.stdout.strip() or done.stderr.strip()[-300:] or f"status {done.returncode}"
    raise UserError(
        f"torch {torch.__version__} counts GPUs here but cannot compute on them ({reason}).\n"
        f"{cure()}\n{ON_THE_CPU}"
    )


def cure() -> str:
    """What to do when torch does not use this machine's GPUs."""
    driver = _ask_nvidia_smi("driver_version")
    if driver is None:
        return "`nvidia-smi` lists no GPU here, or is missing. Check NVIDIA's driver."
    found = f"NVIDIA's driver here is {int(driver)}"
    cuda = build_for(driver, _ask_nvidia_smi("compute_cap"))
    if cuda is None:
        return (
            f"{found}, too old for any build of this torch. Have it upgraded to "
            f"{OLDEST_DRIVER_OF_CUDA_13}, or at least to {OLDEST_DRIVER_OF_CUDA_12}."
        )
    if cuda == torch.version.cuda:
        return f"{found}, which suits this torch. See with `nvidia-smi` if a GPU is busy or faulty."
    return f"{found}. Install the torch that suits it, in {sys.prefix}:\n  {install_command(cuda)}"


def build_for(driver: float, capability: float | None) -> str | None:
    """The builds and their cards are those of `torch.cuda.PYTORCH_RELEASES_CODE_CC`."""
    if driver < OLDEST_DRIVER_OF_CUDA_12:
        return None
    if capability and capability < 7.5:
        return "12.6"
    if driver >= OLDEST_DRIVER_OF_CUDA_13:
        return "13.0"
    return "12.9" if capability and capability >= 10 else "12.6"


def install_command(cuda: str) -> str:
    """It names the build, or pip would take the installed torch for the one asked for."""
    version, build = torch.__version__.partition("+")[0], f"cu{cuda.replace('.', '')}"
    index = f"https://download.pytorch.org/whl/{build}"
    return f"pip install torch=={version}+{build} --index-url {index}"


def _ask_nvidia_smi(field: str) -> float | None:
    command = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    number = re.match(r"\d+\.\d+", answer)
    return float(number[0]) if number else None


def _multiply_on(gpus: int) -> None:
    for index in range(gpus):
        try:
            ones = torch.ones(64, 64, device=f"cuda:{index}")
            if (ones @ ones).sum().item() != 64**3:
                raise ArithmeticError("a product of matrices came out wrong")
        except Exception as error:  # torch raises several kinds, by build and driver
            print(f"GPU {index}:", re.split(r"\. |\n", str(error).strip())[0])
            sys.exit(1)


if __name__ == "__main__":
    _multiply_on(int(sys.argv[1]))
