"""Runs a converter in a process of its own, so that one paper cannot hang or crash a whole tar."""

import math
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# The shell sets the limits, because Python cannot safely do so between fork and exec. The limit on
# CPU time also ends a converter whose parent was killed.
_UNDER_LIMITS = 'ulimit -c 0; ulimit -S -v "$1"; ulimit -S -t "$2"; shift 2; exec "$@"'


def run_limited(
    command: Sequence[str],
    *,
    seconds: float,
    memory_bytes: int,
    stdin: bytes = b"",
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Raises TimeoutError after `seconds`, when the command and all that it started have ended."""
    limits = [str(memory_bytes // 1024), str(math.ceil(seconds) + 1)]
    with subprocess.Popen(
        ["/bin/sh", "-c", _UNDER_LIMITS, "sh", *limits, *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=folder,
        env=environment,
        process_group=0,
    ) as process:
        try:
            output, _ = process.communicate(stdin, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    return subprocess.CompletedProcess(command, process.returncode, output)
