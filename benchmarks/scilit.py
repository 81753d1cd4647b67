"""Time and memory of cleaning and deduplicating generated abstracts, at full size and a tenth.

The peer loads the same file with pandas, drops exact copies and writes it by year, and cleans
nothing.

    python -m benchmarks.scilit --records 2000000
"""

import argparse
import json
import os
import random
import tempfile
from contextlib import chdir
from pathlib import Path

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.config.scilit import ArticleTable, Window
from annualbert.scilit.corpus import build_corpus
from benchmarks import CHECKOUT
from benchmarks.split import measure

DUMP = Path("articles.jsonl")
PEER = f"""
import pandas
table = pandas.read_json("{DUMP}", lines=True, engine="pyarrow").drop_duplicates("abstract")
table.to_parquet("peer", partition_cols=["year"], compression="zstd")
"""


def write_dump(records: int) -> None:
    """A tenth are copies of an article anywhere earlier, and a tenth have markup and entities."""
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(3, 9))) for _ in range(20_000)]
    sentences = [f"The {' '.join(rng.choices(words, k=17))} holds." for _ in range(50_021)]
    with DUMP.open("w") as dump:
        for line in range(records):
            number = rng.randrange(line) // 10 * 10 if line % 10 == 9 else line
            high, low = divmod(number, len(sentences))
            abstract = " ".join(sentences[(low * n + high * n**2) % 50_021] for n in range(1, 6))
            if number % 10 == 5:
                abstract = f"<jats:p>{abstract} So &alpha; &lt; 1. © 2019 Generated.</jats:p>"
            record = {
                "doi": f"10.0000/generated.{number}",
                "title": sentences[low][:60],
                "abstract": abstract,
                "journal": f"Generated {number % 1000}",
                "year": 2017 + number % 4,
            }
            dump.write(json.dumps(record) + "\n")


def clean() -> None:
    context, files = TaskContext(Path("out"), Path("resume")), [Source(path=DUMP, digest="")]
    steps = build_corpus(context, files, ArticleTable(), Window(), 4, 0)["steps"]
    Path("steps.json").write_text(json.dumps(steps))


def run(records: int) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        measure("-m", __spec__.name, "--records", str(records), "--only", "write")
        ours = measure("-m", __spec__.name, "--only", "clean")
        steps = json.loads(Path("steps.json").read_text())
        return {
            **{step: steps[step] for step in ("read", "duplicate", "kept")},
            "dump_mb": round(DUMP.stat().st_size / 1e6),
            "annualbert": ours,
            "pandas_in_memory": measure("-c", PEER),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=2_000_000)
    parser.add_argument("--only", choices=["write", "clean"], help="one part, in this folder")
    arguments = parser.parse_args()
    if arguments.only:
        return write_dump(arguments.records) if arguments.only == "write" else clean()
    os.environ["PYTHONPATH"] = str(CHECKOUT)
    for records in (arguments.records // 10, arguments.records):
        print(json.dumps(run(records)), flush=True)


if __name__ == "__main__":
    main()
