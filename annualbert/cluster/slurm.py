"""What the workflow asks of Slurm beyond submitting: deadlines, requeueing, and earlier jobs."""

import math
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from annualbert.errors import UserError

# Where our profiles, and the executor by default, have Slurm write. The executor makes the folder
# before it submits, so a project with neither has no job in the queue.
LOG_FOLDERS = ("logs/slurm", ".snakemake/slurm_logs")
SEPARATOR = "\x1f"
RETRY_SECONDS = (1, 3, 10)
LONGEST_POLL_SECONDS = 60
REQUEUE_SECONDS = 300
LEAST_JOB_AGE_SECONDS = 200  # Snakemake asks about its jobs as seldom as every 180


class Refused(UserError):
    """Slurm answered, and the answer is no."""


@dataclass(frozen=True)
class SlurmJob:
    """A job that Snakemake's Slurm executor submitted."""

    id: str
    rule: str
    wildcards: str  # their values joined by "_", as the executor writes them
    state: str = field(default="", compare=False)
    reason: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.id} ({' '.join(filter(None, [self.rule, self.wildcards]))})"


def job_id() -> str | None:
    """The job that the executor submitted to run this process.

    None in an interactive allocation or the controller's own job, which are not ours to requeue.
    """
    allocation = os.environ.get("SLURM_JOB_ID")
    if not allocation or not shutil.which("squeue"):
        return None
    comments = _squeue(["%k"], f"--jobs={allocation}")
    return allocation if any(_job(allocation, comment) for (comment,) in comments) else None


def deadline() -> float | None:
    """When Slurm will end this job, in seconds since the epoch; None without a limit or a job."""
    if (job := job_id()) is None:
        return None
    ends = [end for end, limit in _squeue(["%e", "%l"], f"--jobs={job}") if limit != "UNLIMITED"]
    return float(ends[0]) if ends and ends[0].isdigit() else None


def has_preemption_notice() -> bool:
    """Whether this job is in the grace time before it is preempted."""
    if (job := job_id()) is None:
        return False
    answer = ask("squeue", "--noheader", f"--jobs={job}", "--Format=State,PreemptTime")
    state, _, noticed = " ".join(answer.split()).partition(" ")
    return state == "RUNNING" and noticed.isdigit()


def put_back(job: str) -> None:
    """Queue a running or just ended job again, under the id that Snakemake is waiting for."""
    ask("scontrol", "requeue", job)


def limit_below(seconds: float, partitions: str) -> str | None:
    """The wall limit of these partitions, or of the default one, if it is under `seconds`."""
    chosen = [f"--partition={partitions}"] if partitions else []
    rows = map(str.split, ask("sinfo", "--noheader", "--format=%P %l", *chosen).splitlines())
    limits = [row[1] for row in rows if len(row) == 2 and (partitions or row[0].endswith("*"))]
    limit = max(limits, key=_seconds, default="infinite")
    return limit if _seconds(limit) < seconds else None


def shorten_to_partition_limit(job: str) -> str | None:
    """If a pending job asks for more time than its partitions allow, lower it and return that."""
    for partitions, asked in _squeue(["%P", "%l"], f"--jobs={job}"):
        if limit := limit_below(_seconds(asked), partitions):
            ask("scontrol", "update", f"JobId={job}", f"TimeLimit={limit}")
            return limit
    return None


def requeue() -> NoReturn:
    """Put this job back in the queue, and wait for Slurm to end it."""
    if (job := job_id()) is None:
        raise RuntimeError("Only a job that Snakemake submitted can be requeued.")
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the work is saved, so Slurm may end us at once
    try:
        put_back(job)
    except UserError as error:
        raise UserError(
            f"Job {job} saved its work but could not go back in the queue. {error} "
            "Run the same command again to continue. If this cluster forbids requeueing, add "
            "`--retries 20` to it, and Snakemake submits each next part as a new job."
        ) from error
    # Exiting now could be recorded as this job's result before the requeue is.
    time.sleep(REQUEUE_SECONDS)
    raise UserError(
        f"Job {job} was requeued but Slurm did not end it. Its work is saved: "
        "run the same command again."
    )


def earlier_jobs(workdir: Path) -> list[SlurmJob]:
    """This user's unfinished jobs from `workdir`. Call it holding the controller's lock."""
    submitted_before = any((workdir / folder).is_dir() for folder in LOG_FOLDERS)
    if not submitted_before or not shutil.which("squeue"):
        return []
    try:
        return jobs_from(workdir)
    except UserError as error:
        raise UserError(
            f"Cannot tell whether jobs from {workdir} are still in the queue. {error} "
            f"Try again when Slurm answers. If none can be running, delete "
            f"{' and '.join(LOG_FOLDERS)}."
        ) from error


def jobs_from(workdir: Path, *filters: str) -> list[SlurmJob]:
    """This user's jobs that the executor submitted from `workdir`; by default the unfinished."""
    here = os.path.realpath(workdir)
    rows = _squeue(["%Z", "%i", "%k", "%T", "%r"], f"--user={os.getuid()}", *filters)
    jobs = [
        _job(number, *about)
        for folder, number, *about in rows
        if os.path.realpath(folder) == here and number != os.environ.get("SLURM_JOB_ID")
    ]
    return sorted(filter(None, jobs), key=lambda job: (len(job.id), job.id))


def states(name: str, jobs: list[str]) -> dict[str, str]:
    """The state of each of these jobs, which share a name. Empty if squeue fails."""
    found: dict[str, str] = {}
    with suppress(UserError):
        rows = _squeue(["%i", "%T"], f"--name={name}", "--states=all", "--array")
        found = {job: state for job, state in rows if job in jobs}
        if forgotten := [job for job in jobs if job not in found]:
            found |= _endings(name, forgotten)
    return found


def _endings(name: str, jobs: list[str]) -> dict[str, str]:
    """The queue forgets a job MinJobAge after its end. The accounts, if there are any, do not."""
    filters = ("--allclusters", f"--name={name}", f"--jobs={','.join(jobs)}")
    try:
        text = ask("sacct", "-nXP", "--format=JobID,State", *filters)
    except Refused as error:
        say(f"Slurm has forgotten how job {', '.join(jobs)} ended. {error} Run the command again.")
        return dict.fromkeys(jobs, "FAILED")
    endings = dict(re.findall(r"^(\S+)\|(\w+)", text, re.MULTILINE))  # "CANCELLED by 0"
    for job, state in endings.items():
        if state in ("PREEMPTED", "NODE_FAIL"):  # Snakemake would expect it back
            say(f"Job {job} ended as {state} and has left the queue. Run the command again.")
            endings[job] = "FAILED"
    return endings


def setting(name: str) -> str:
    """The first word of a setting of slurm.conf."""
    found = re.search(rf"^{name}\s*= (\S+)", ask("scontrol", "show", "config"), re.MULTILINE)
    return found[1] if found else ""


def require_job_endings() -> None:
    """Refuse a cluster on which Snakemake could not learn how its jobs ended."""
    age = int(setting("MinJobAge") or 0)  # 0 is for ever
    if 0 < age < LEAST_JOB_AGE_SECONDS and "slurmdbd" not in setting("AccountingStorageType"):
        raise UserError(
            f"This cluster forgets a job {age} s after its end and keeps no accounts, so Snakemake "
            "cannot learn how its jobs ended. Ask the administrators for `MinJobAge=300`, Slurm's "
            "default. Until then, run Snakemake without `--profile` in a job that has the GPUs."
        )


def wait_for(jobs: list[SlurmJob]) -> None:
    """Return when none of these jobs is pending or running."""
    if not jobs:
        return
    say(
        f"Waiting for Slurm jobs that an earlier run left: {', '.join(map(str, jobs))}. "
        f"Their work will be used. To drop them: scancel {' '.join(job.id for job in jobs)}"
    )
    awaited, pause = {job.id for job in jobs}, 1.0
    while True:
        try:
            if not awaited & {number for (number,) in _squeue(["%i"], f"--user={os.getuid()}")}:
                return
        except UserError as error:
            say(f"{error} Still waiting.")
        time.sleep(pause)
        pause = min(pause * 1.2, LONGEST_POLL_SECONDS)


def _job(number: str, comment: str, state: str = "", reason: str = "") -> SlurmJob | None:
    """The executor marks its jobs with the comment rule_NAME[_wildcards_VALUES]."""
    if not comment.startswith("rule_"):
        return None
    rule, _, wildcards = comment.removeprefix("rule_").partition("_wildcards_")
    return SlurmJob(number, rule, wildcards, state, reason)


def _seconds(duration: str) -> float:
    """Slurm writes [[days-]hours:]minutes:seconds, or a word where there is no limit."""
    parts = duration.replace("-", ":").split(":")[::-1]
    if not all(part.isdigit() for part in parts):
        return math.inf
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))


def _squeue(fields: list[str], *filters: str) -> list[list[str]]:
    text = ask("squeue", "--noheader", "--all", f"--format={SEPARATOR.join(fields)}", *filters)
    rows = [line.split(SEPARATOR) for line in text.split("\n") if line]
    return [row for row in rows if len(row) == len(fields)]


def ask(*command: str) -> str:
    """Run a Slurm command, again if it fails: a busy slurmctld drops requests."""
    # A user's SQUEUE_PARTITION or SQUEUE_STATES would hide jobs.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SINFO_"))}
    environment["SLURM_TIME_FORMAT"] = "%s"
    for pause in (*RETRY_SECONDS, 0):
        try:
            done = subprocess.run(command, env=environment, capture_output=True, timeout=120)
        except (OSError, subprocess.TimeoutExpired) as error:
            complaint = str(error)
        else:
            if done.returncode == 0:
                return os.fsdecode(done.stdout)
            complaint = " ".join(done.stderr.decode(errors="replace").split())
            if "disabled" in complaint or "denied" in complaint:
                raise Refused(f"{command[0]} refused: {complaint.rstrip('.')}.")
        time.sleep(pause)
    raise UserError(f"{command[0]} failed: {complaint.rstrip('.')}.")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
