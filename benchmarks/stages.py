"""Wall time of a cold run of the CPU stages, in turns with another checkout of annualbert.

python -m benchmarks.stages DUMP --beside ../earlier-checkout
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import CHECKOUT


def cold_run(checkout: Path, dump: Path, cores: int) -> float:
    command = [sys.executable, "-m", "snakemake", "plan", "--cores", str(cores)]
    command += ["--snakefile", str(checkout / "Snakefile")]
    command += ["--config", f"inputs={json.dumps({'metadata': str(dump)})}"]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path, help="a file or a glob, as for `inputs.metadata`")
    parser.add_argument("--beside", type=Path, nargs="*", default=[])
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for checkout in [CHECKOUT, *arguments.beside] * arguments.rounds:
        seconds = cold_run(checkout.resolve(), arguments.dump.absolute(), arguments.cores)
        print(f"{checkout}: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
