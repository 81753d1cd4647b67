"""`verify`, `export` and `gc`: looking after the trained models."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from annualbert.errors import UserError
from annualbert.storage import layout

if TYPE_CHECKING:
    from annualbert.storage.store import Store


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    verify = commands.add_parser("verify", help="check the hashes along the chain of models")
    verify.set_defaults(command=_verify)
    verify.add_argument(
        "results", type=Path, nargs="?", default=layout.RESULTS, help="or an export"
    )

    export = commands.add_parser("export", help="write a copy of the series that stands alone")
    export.set_defaults(command=_export)
    export.add_argument("folder", type=Path, metavar="DIR", help="new or empty")
    export.add_argument("--license", help="the Hub's name for it, such as cc-by-4.0")
    export.add_argument(
        "--report",
        action="store_true",
        help="add the report and tables, which quote the corpus",
    )

    gc = commands.add_parser("gc", help="list what the store holds and the series does not need")
    gc.set_defaults(command=_gc)
    gc.add_argument("--delete", action="store_true", help="remove it")
    gc.add_argument(
        "entries",
        type=Path,
        nargs="*",
        metavar="ENTRY",
        help="only these, as it lists them, even trained models that have no replacement",
    )
    for parser in (export, gc):
        parser.add_argument("--store", type=Path, help="by default, the store of the last run")


def _verify(arguments: argparse.Namespace) -> None:
    from annualbert.chain.verify import verify
    from annualbert.export.manifest import export_faults, is_export

    faults = {layout.title(name): found for name, found in verify(arguments.results).items()}
    cure = "Run Snakemake again: it moves changed files aside, and restores them from the store."
    if is_export(arguments.results):
        faults["exported files"] = export_faults(arguments.results)
        cure = "Copy or download the export again."
    for name, found in faults.items():
        print(f"{name}: {'; '.join(found) or 'ok'}")
    if any(faults.values()):
        raise UserError(f"The chain does not verify. {cure}")


def _export(arguments: argparse.Namespace) -> None:
    from annualbert.export.stage import export

    models = export(arguments.folder, _store(arguments), arguments.license, arguments.report)
    print(f"Exported {len(models)} model(s) to {arguments.folder}: {', '.join(models)}.")


def _gc(arguments: argparse.Namespace) -> None:
    from humanfriendly import format_size

    from annualbert.chain.garbage import find_garbage, no_run_in_progress, records_of
    from annualbert.storage.files import remove

    store = _store(arguments)
    records = records_of(store)
    for file, other in list(records.items())[1:]:
        print(f"Keeping a series of {other.project}. To give it up, delete {file}.")
    with no_run_in_progress(records.values() if arguments.delete else []):
        garbage = find_garbage(store, records.values())
        named = {entry.name for entry in arguments.entries}
        if others := named - {item.path.name for item in garbage}:
            raise UserError(
                f"{', '.join(sorted(others))} is in use, or not in {store.root}. Name entries that "
                "`annualbert gc` lists. Nothing was removed."
            )
        going = [item for item in garbage if (item.path.name in named if named else item.replaced)]
        for item in going:
            print(f"{format_size(item.bytes):>8}  {item.path}  {item.what}")
            if arguments.delete:
                remove(item.path)
    if kept := [item for item in garbage if not (named or item.replaced)]:
        print("Kept, as nothing has replaced them. `annualbert gc --delete ENTRY` removes one:")
        for item in kept:
            print(f"{format_size(item.bytes):>8}  {item.path}  {item.what}")
    total = format_size(sum(item.bytes for item in going))
    if not garbage:
        print(f"Everything in {store.root} is in use.")
    elif arguments.delete:
        print(f"Freed {total}.")
    else:
        print(f"Nothing was removed. With `--delete`, this frees {total}.")


def _store(arguments: argparse.Namespace) -> "Store":
    from annualbert.storage.series_record import SeriesRecord
    from annualbert.storage.store import Store

    recorded = SeriesRecord.read(layout.SERIES).store if layout.SERIES.exists() else "store"
    store = Store(arguments.store or Path(recorded))
    store.check_format()
    return store
