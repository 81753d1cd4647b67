"""The `annualbert` command. Each subcommand imports what it needs, so that `--help` is quick."""

import argparse
import json
import os
import sys
from pathlib import Path

from annualbert import __version__, layout
from annualbert.errors import UserError
from annualbert.logs import reporting_to


def _extract(arguments: argparse.Namespace) -> None:
    from annualbert.config.loading import load_config
    from annualbert.corpus.fulltext.routes import extract_paper

    settings = load_config(arguments.configfile).fulltext
    if arguments.route:
        settings = settings.model_copy(update={"route": arguments.route})
    if arguments.file.is_dir():
        raise UserError(f"{arguments.file} is a folder. Pack one paper's files with `tar czf`.")
    result = extract_paper(_existing(arguments.file).read_bytes(), settings)
    if result.route is None:
        cure = "Try the paper's PDF or e-print instead; docs/extraction.md lists what can be read."
        if "several papers" in str(result.reason):
            cure = "Take one out with `tar xf`, or give the whole tar to `inputs.sources`."
        raise UserError(f"No paper can be read from {arguments.file} ({result.reason}). {cure}")
    if result.reason:
        print(f"Fell back to the {result.route} route: {result.reason}.", file=sys.stderr)
    print("\n".join(result.sentences))


def _inspect(arguments: argparse.Namespace) -> None:
    from annualbert.config.loading import load_config
    from annualbert.corpus.cleaning import Body, Selection, clean_paper, reason_to_drop
    from annualbert.corpus.metadata import read_metadata
    from annualbert.corpus.record import Unreadable

    settings = load_config(arguments.configfile).corpus
    selection, unreadable, record = Selection(settings.heldout), 0, None
    for record in read_metadata(_existing(arguments.file), settings.table):
        if isinstance(record, Unreadable):
            unreadable += 1
            print(f"{record.file}, {record.place}: {record.reason}", file=sys.stderr)
            continue
        paper = clean_paper(record, Body(), selection)
        if reason := reason_to_drop(record, Body(), paper, selection):
            print(f"{record.id} is left out: {reason}", file=sys.stderr)
        else:
            print(json.dumps(paper._asdict(), ensure_ascii=False))
    if record is None:
        print(f"{arguments.file} holds no records.", file=sys.stderr)
    if unreadable:
        raise UserError(f"{unreadable:,} record(s) of {arguments.file} cannot be read; see above.")


def _verify(arguments: argparse.Namespace) -> None:
    from annualbert.chain.verify import verify

    faults = verify(arguments.results)
    for name, found in faults.items():
        print(f"M_{name}: {'; '.join(found) or 'ok'}")
    if any(faults.values()):
        raise UserError(
            "The chain does not verify. To restore a changed model from the store, delete its "
            "folder under results/ and run Snakemake again."
        )


def _gc(arguments: argparse.Namespace) -> None:
    from annualbert.chain.display import size
    from annualbert.chain.garbage import find_garbage, no_run_in_progress, records_of
    from annualbert.files import remove
    from annualbert.series_record import SeriesRecord
    from annualbert.store import Store

    recorded = SeriesRecord.read(layout.SERIES).store if layout.SERIES.exists() else "store"
    store = Store(arguments.store or Path(recorded))
    store.check_format()
    records = records_of(store)
    for file, other in list(records.items())[1:]:
        print(f"Sparing a series of {other.project}. To give it up, delete {file}.")
    with no_run_in_progress(records.values() if arguments.delete else []):
        garbage = find_garbage(store, records.values())
        for item in garbage:
            print(f"{size(item.bytes):>8}  {item.path}  {item.what}")
            if arguments.delete:
                remove(item.path)
    total = size(sum(item.bytes for item in garbage))
    if not garbage:
        print(f"Everything in {store.root} is in use.")
    elif arguments.delete:
        print(f"Freed {total}.")
    else:
        print(f"Nothing was removed. `annualbert gc --delete` frees {total}.")


def _existing(file: Path) -> Path:
    if not file.is_file():
        raise UserError(f"{file} is not a file. Give the path of one file.")
    return file


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="annualbert", description="One language model per year of science."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    inspect = commands.add_parser("inspect", help="print a metadata dump's records as understood")
    inspect.set_defaults(command=_inspect)
    extract = commands.add_parser("extract", help="print the clean sentences of an e-print or PDF")
    extract.set_defaults(command=_extract)
    for reader in (inspect, extract):
        reader.add_argument("file", type=Path)
        reader.add_argument(
            "--configfile", type=Path, action="append", default=[], help="settings to read it with"
        )
    extract.add_argument("--route", choices=["fast", "latexml"], help="how to read LaTeX")

    verify = commands.add_parser("verify", help="check the hashes along the chain of models")
    verify.set_defaults(command=_verify)
    verify.add_argument("results", type=Path, nargs="?", default=layout.RESULTS)

    gc = commands.add_parser("gc", help="list what the store holds and the series does not need")
    gc.set_defaults(command=_gc)
    gc.add_argument("--delete", action="store_true", help="remove it")
    gc.add_argument("--store", type=Path, help="by default, the store of the last run")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    with reporting_to(None):
        try:
            arguments.command(arguments)
            sys.stdout.flush()
        except BrokenPipeError:  # as under `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
