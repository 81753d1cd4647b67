import fcntl
import sys

import pytest

from annualbert.corpus.fulltext.limited import run_limited

MEMORY = 2**29


def test_the_time_limit_also_ends_what_the_command_started(tmp_path):
    with (tmp_path / "lock").open("w") as lock:
        # The child holds the lock for as long as it lives, and marks an end that it reaches alone.
        script = "exec 9>lock; flock 9; touch held; (sleep 60; touch survived) & wait"
        with pytest.raises(TimeoutError):
            run_limited(["sh", "-c", script], seconds=1, memory_bytes=MEMORY, folder=tmp_path)
        fcntl.flock(lock, fcntl.LOCK_EX)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["held", "lock"]


@pytest.mark.parametrize(("size", "output"), [(MEMORY // 64, b"held\n"), (2 * MEMORY, b"")])
def test_a_command_gets_no_more_memory_than_its_limit(size, output):
    command = [sys.executable, "-S", "-c", f"bytearray({size}); print('held')"]
    assert run_limited(command, seconds=60, memory_bytes=MEMORY).stdout == output
