"""Time and memory of the corpus stage on a generated dump, at full size and at a tenth.

The peer loads the same file with pyarrow, sorts it and writes it by year, and cleans and
counts nothing.

    python -m benchmarks.split --records 3000000
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from annualbert.shipped import shipped
from annualbert.storage.manifests import read_manifest
from benchmarks import CHECKOUT

YEARS = range(2015, 2021)  # those with five-digit ids; 3 million records are 500,000 a year
INPUTS = "inputs={metadata: dump.json}"
PEER = """
import pyarrow.compute as pc, pyarrow.json, pyarrow.parquet as pq
table = pyarrow.json.read_json("dump.json").sort_by("id")
years = pc.utf8_slice_codeunits(table["id"], 0, 2)
for year in pc.unique(years):
    pq.write_table(table.filter(pc.equal(years, year)), f"{year}.parquet", compression="zstd")
"""


def write_dump(file: Path, records: int) -> None:
    """Kaggle's layout in random order, with hard wraps and inline math."""
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(3, 9))) for _ in range(20_000)]
    sentences = [
        f"We {' '.join(rng.choices(words, k=10))}\n{' '.join(rng.choices(words, k=9))} "
        + rng.choice(["holds.", "holds.", "for $x^2$."])
        for _ in range(50_000)
    ]
    with file.open("w") as dump:
        for index in rng.sample(range(records), records):
            number, month = divmod(index, 12 * len(YEARS))
            record = {
                "id": f"{YEARS[month // 12] % 100}{month % 12 + 1:02}.{number + 1:05}",
                "title": " ".join(rng.choices(words, k=8)),
                "categories": rng.choice(["hep-th", "math.CO cs.DM", "cs.LG stat.ML"]),
                "abstract": "  " + " ".join(rng.choices(sentences, k=4)) + "\n",
                "versions": [{"version": "v1", "created": "Mon, 2 Apr 2007 19:18:42 GMT"}],
            }
            dump.write(json.dumps(record) + "\n")


def measure(*arguments: str) -> dict[str, float]:
    process = subprocess.Popen([sys.executable, *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1), "peak_mb": round(peak / 1e6)}


def run(records: int) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # In a process of its own, or the children would inherit the generator's peak memory.
        measure("-m", __spec__.name, "--records", str(records), "--only-write", "dump.json")
        settings = ["--snakefile", str(shipped("Snakefile")), "--config", INPUTS]
        ours = measure("-m", "snakemake", "corpus", "--cores", "1", "--quiet", "all", *settings)
        return {
            "records": records,
            "dump_mb": round(Path("dump.json").stat().st_size / 1e6),
            "papers_kept": sum(
                year["papers"] for year in read_manifest("corpus")["years"].values()
            ),
            "annualbert": ours,
            "pyarrow_in_memory": measure("-c", PEER),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=3_000_000)
    parser.add_argument("--only-write", type=Path, help="write the dump there, and stop")
    arguments = parser.parse_args()
    if arguments.only_write:
        return write_dump(arguments.only_write, arguments.records)
    os.environ["PYTHONPATH"] = str(CHECKOUT)
    for records in (arguments.records // 10, arguments.records):
        print(json.dumps(run(records)), flush=True)


if __name__ == "__main__":
    main()
