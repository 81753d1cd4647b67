"""Wall time of a full-size dry run: as it is, over 5,000 source tars, and over 130 years.

python -m benchmarks.dry_run
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import CHECKOUT

SNAKEFILE = CHECKOUT / "Snakefile"
TARS, TAR_BYTES = 5000, 500_000_000
SETTINGS = ["inputs: {sources: null}", "inputs: {sources: tars}", "years: {base: 1891}"]


def write_sparse_tars(folder: Path) -> None:
    """A dry run reads names and sizes only, so the tars need no content."""
    folder.mkdir()
    for index in range(TARS):
        year, month, number = 8 + index % 13, 1 + index // 13 % 12, 1 + index // 156
        with (folder / f"arXiv_src_{year:02}{month:02}_{number:03}.tar").open("wb") as tar:
            tar.truncate(TAR_BYTES)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_sparse_tars(Path(folder) / "tars")
        for settings in SETTINGS:
            (Path(folder) / "inputs.yaml").write_text(settings)
            command = [sys.executable, "-m", "snakemake", "-n", "results/M_2020"]
            command += ["--snakefile", str(SNAKEFILE), "--configfile", "inputs.yaml"]
            started = time.monotonic()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            print(f"{settings}: {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    main()
