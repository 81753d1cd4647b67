"""`inspect` and `extract`: what the corpus stage makes of one file."""

import argparse
import json
import sys
from pathlib import Path

from annualbert.errors import UserError


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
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
        cure = "Try the paper's PDF or e-print instead. See docs/reference/extraction.md."
        if "several papers" in str(result.reason):
            cure = "Take one out with `tar xf`, or give the whole tar to `inputs.sources`."
        raise UserError(f"No paper can be read from {arguments.file} ({result.reason}). {cure}")
    if result.reason:
        print(f"Fell back to the {result.route} route: {result.reason}.", file=sys.stderr)
    print("\n".join(result.sentences))


def _inspect(arguments: argparse.Namespace) -> None:
    from annualbert.config.inputs import files_in
    from annualbert.config.loading import load_config
    from annualbert.corpus.cleaning import Body, Selection, clean_rows, reason_to_drop
    from annualbert.corpus.documents.reader import CorpusReader
    from annualbert.corpus.record import Unreadable

    settings = load_config(arguments.configfile).corpus
    selection = Selection(settings.heldout, passage_words=settings.passage_words)
    reader = CorpusReader(
        sorted(files_in(arguments.file)) or [_existing(arguments.file)], settings.table
    )
    unreadable, record = 0, None
    for record in (record for file in reader.files for record in reader.read(file)):
        if isinstance(record, Unreadable):
            unreadable += 1
            print(f"{record.file}, {record.place}: {record.reason}", file=sys.stderr)
            continue
        rows = clean_rows(record, Body(), selection)
        if reason := reason_to_drop(record, Body(), rows, selection):
            print(f"{record.id} is left out: {reason}", file=sys.stderr)
        for row in [] if reason else rows:
            print(json.dumps(row._asdict(), ensure_ascii=False))
    if record is None:
        print(f"{arguments.file} holds no records.", file=sys.stderr)
    if unreadable:
        raise UserError(f"{unreadable:,} record(s) of {arguments.file} cannot be read; see above.")


def _existing(file: Path) -> Path:
    if not file.is_file():
        raise UserError(f"{file} is not a file. Give the path of one file.")
    return file
