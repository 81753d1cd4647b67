"""What a run says last. A job on a cluster has no terminal, so its notices go through files."""

import json
import time
from collections import defaultdict
from pathlib import Path
from secrets import token_hex

from annualbert.storage import layout
from annualbert.storage.files import write_json
from annualbert.storage.tables import printable


def notify(heading: str, item: str, unless: Path | None = None) -> None:
    """Items are listed by heading. One is left out if the path `unless` exists by then."""
    notice = {"heading": heading, "item": item, "unless": unless and str(unless)}
    write_json(layout.NOTICES / f"{time.time_ns()}-{token_hex(4)}.json", notice)


def take_notices() -> list[str]:
    """Return the waiting notices and delete them. Those of a killed run are among them."""
    items = defaultdict(list)
    for file in sorted(layout.NOTICES.glob("[!.]*")):
        notice = json.loads(file.read_bytes())
        if not (notice["unless"] and Path(notice["unless"]).exists()):
            items[notice["heading"]].append(printable(notice["item"]))
        file.unlink()
    return ["\n  ".join([heading, *dict.fromkeys(own)]) for heading, own in items.items()]
