"""Locks that the system releases however their process ends."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from logging import getLogger
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import BaseFileLock, FileLock, Timeout

from annualbert.errors import UserError

log = getLogger(__name__)


def try_lock(file: Path) -> BaseFileLock | None:
    """The lock, held; None if another process has it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    # A marker file in its place would outlive a killed job, and block the next for ever.
    lock = FileLock(file, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        raise UserError(
            f"The file system of {file.parent.resolve()} has no `flock`, which keeps two jobs from "
            "writing one model. Move the project and its `store` to one that has, or ask for it to "
            "be mounted with the option `flock` (Lustre) or with NFS's lock service."
        ) from None
    return lock


@contextmanager
def sole_writer(file: Path) -> Iterator[None]:
    if not (lock := try_lock(file)):
        log.info(f"Another job holds {file}; waiting for it to finish.")
        lock = FileLock(file, thread_local=False, fallback_to_soft=False)
        lock.acquire(poll_interval=0.2)
    try:
        yield
    finally:
        lock.release()


def is_locked(file: Path) -> bool:
    if not file.exists():
        return False
    if lock := try_lock(file):
        lock.release()
    return lock is None


def require_flock(folder: Path) -> None:
    """Refuse a file system without locks now, and not in a job that has waited in a queue."""
    with TemporaryDirectory(prefix=".flock-", dir=folder) as scratch:
        if lock := try_lock(Path(scratch) / "lock"):
            lock.release()
