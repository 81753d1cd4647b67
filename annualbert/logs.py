"""Where a job's messages and its failure go: to the terminal, and to its log."""

import errno
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annualbert.errors import UserError

NOT_ON_A_TERMINAL = {"not_on_a_terminal": True}  # for lines that a progress bar already shows

_PRINTED = {"printed": True}


def show(text: str) -> None:
    """A result, as against a message: to standard output, and to the log."""
    print(text, flush=True)
    logging.getLogger(__name__).info(f"\n{text}", extra=_PRINTED)


@contextmanager
def reporting_to(log_file: Path | None) -> Iterator[None]:
    """Send the package's log to stderr and `log_file`, and turn a failure into exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # papers are not ASCII, whatever the locale
    log = logging.getLogger("annualbert")
    log.propagate = False
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.WARNING)
    terminal = logging.StreamHandler()
    terminal.addFilter(lambda record: not hasattr(record, "printed"))
    if sys.stderr.isatty():
        terminal.addFilter(lambda record: not hasattr(record, "not_on_a_terminal"))
    log.handlers = [terminal]
    if log_file:
        log_file.parent.mkdir(parents=True, exist_ok=True)
        file = logging.FileHandler(log_file, encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
        log.addHandler(file)
    try:
        yield
    except UserError as error:
        log.error(f"Error: {error}")
        sys.exit(1)
    except Exception as error:
        if _disk_is_full(error):
            log.error(
                f"Error: the disk or your quota is full ({error}). What was finished is kept. Free "
                "some space (`annualbert gc` lists what can go) and run the same command again."
            )
        else:
            log.exception("Unexpected error:")
        sys.exit(1)


def _disk_is_full(error: Exception) -> bool:
    codes = (errno.ENOSPC, errno.EDQUOT)
    return getattr(error, "errno", None) in codes or "disk is full" in str(error)
