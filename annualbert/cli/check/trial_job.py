"""A trial as one Slurm job that asks for what training will: submit it, show it, wait for it."""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from annualbert.cluster import slurm
from annualbert.cluster.plugin import sbatch_command
from annualbert.cluster.site import read_site
from annualbert.errors import UserError
from annualbert.pipeline import trial
from annualbert.training.launch_spec import Stopped, termination_flag

WALL_MINUTES = 15
POLL_SECONDS = 5
LAST_WORDS = (trial.PASSED, "Error:", "error:")  # ours or Slurm's
LATENCY_SECONDS = 90  # a network file system can show a node's writing this late


def trial_as_a_job(configs: Sequence[Path], changes: dict[str, Any], profile: str) -> None:
    site = read_site()
    job = site.training_job(Path(profile).name)
    resources = site.shared_resources() | job.resources()
    resources["runtime"] = min(WALL_MINUTES, job.wall_minutes)
    log = Path(f"logs/trial/{datetime.now():%Y%m%dT%H%M%S}-{os.getpid()}.log").absolute()
    log.parent.mkdir(parents=True, exist_ok=True)
    script = [sys.executable, "-m", trial.__name__, f"--gpus={job.gpus}", *map(str, configs)]
    script.append(f"--changes={json.dumps(changes)}")
    command = [*sbatch_command(resources, log, "trial"), f"--wrap=exec {shlex.join(script)}"]
    with termination_flag() as terminated:
        number = _submit(command)
        slurm.say(f"The trial is job {number}, and writes to {log}. Ctrl-C cancels it.")
        output = _follow(number, log, terminated)
        if terminated():
            slurm.ask("scancel", number)
            raise Stopped(f"The trial was stopped, and job {number} is cancelled.")
    if trial.PASSED not in output:
        raise UserError(f"The trial did not pass: see above, or `sacct -j {number}`.")


def _submit(command: list[str]) -> str:
    # In a session of its own, or Ctrl-C could end sbatch before it has given the job's number.
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    if done.returncode:
        raise UserError(f"sbatch refused the trial: {done.stderr.strip()}")
    return done.stdout.split()[-1].partition(";")[0]


def _follow(number: str, log: Path, terminated: Callable[[], bool]) -> str:
    output, last_seen, waiting_for = "", time.monotonic(), None
    while not terminated():
        queue = slurm.ask("squeue", "--noheader", "--all", f"--user={os.getuid()}", "-o%i %T %r")
        rows = (line.split(maxsplit=2) for line in queue.splitlines())
        _, state, reason = next((row for row in rows if row[:1] == [number]), [number, "", ""])
        if state == "PENDING" and reason not in (waiting_for, "None"):
            waiting_for = reason
            slurm.say(f"It waits in the queue ({reason}).")
        written = log.read_text(errors="replace") if log.exists() else ""
        print(written.removeprefix(output), end="", flush=True)
        output, now = written, time.monotonic()
        if state:
            last_seen = now
        elif any(word in output for word in LAST_WORDS) or now - last_seen > LATENCY_SECONDS:
            break
        while time.monotonic() < now + POLL_SECONDS and not terminated():
            time.sleep(0.2)
    return output
