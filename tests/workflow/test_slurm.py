"""The real workflow on a real Slurm, with placeholder GPUs."""

import os
import re
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.cluster.throwaway import (  # noqa: F401
    PATIENCE_SECONDS,
    cluster,
    finish,
    kill,
    pause,
    strict_cluster,
    until,
)
from tests.workflow.project import QUICK_EVALUATION, Project

# ruff: noqa: F811
SNAKEMAKE = ("snakemake", "--profile", "slurm")
SITE = "profiles/site.yaml"
BENCHMARKS_OF_2009 = "logs/benchmarks/*/train-2009-*.tsv"
# A margin longer than the wall limit: each allocation makes one step and saves.
ONE_STEP_A_LIMIT = {"runtime": {"save_margin_seconds": 300}}


@pytest.fixture(scope="module")
def unbroken(cluster, tmp_path_factory):
    project = Project.on_the_miniature(tmp_path_factory.mktemp("unbroken"))
    cluster.run(*SNAKEMAKE, "results/M_2009", cwd=project.folder)
    return project


def allocations(cluster, job):
    return len(cluster.run("sacct", "-nXP", "--duplicates", f"--jobs={job}").splitlines())


def states(cluster, project):
    return [job["State"].split()[0] for job in cluster.jobs(project.folder)]


def freeze_in_training(cluster, project, year):
    """Stop the trainer part of the way, whatever the machine's speed. Gives its job and process."""
    limit = time.monotonic() + PATIENCE_SECONDS
    while f"M_{year} step" not in project.training_log(year):
        assert time.monotonic() < limit, "training did not start"
        time.sleep(0.02)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            words = (process / "cmdline").read_bytes().split(b"\0")
            if words[2:4] == [b"annualbert.pipeline.steps", b"train"] and (
                (process / "cwd").samefile(project.folder)
            ):
                os.kill(int(process.name), signal.SIGSTOP)
                job = re.search(rb"SLURM_JOB_ID=(\d+)", (process / "environ").read_bytes())
                return job[1].decode(), int(process.name)
    pytest.fail("training ended before it could be stopped")


def test_the_documented_command_trains_on_a40s_and_prepares_on_cpus(cluster, unbroken):
    assert unbroken.provenance(2009)["parent"] == unbroken.provenance(2008)["fingerprint"]
    jobs = cluster.jobs(unbroken.folder)
    rules = [job["Comment"].removeprefix("rule_").split("_wildcards")[0] for job in jobs]
    assert rules == ["split", *["clean"] * 2, "vocabulary", *["tokens"] * 2, *["train"] * 2]
    assert all(job["State"] == "COMPLETED" for job in jobs)
    assert not any("gpu" in job["ReqTRES"] for job in jobs[:-2])
    for job in jobs[-2:]:
        assert {"gres/gpu:a40=8", "cpu=16", "node=1"} <= set(job["ReqTRES"].split(","))
        assert cluster.run("sacct", "-nP", "-oNTasks", f"-j{job['JobID']}.0").strip() == "1"


def test_years_are_cleaned_and_tokenized_side_by_side(cluster, unbroken):
    for rule in ("clean", "tokens"):
        ids = [job["JobID"] for job in cluster.jobs(unbroken.folder) if rule in job["Comment"]]
        times = cluster.run("sacct", "-nXP", "-oStart,End", f"-j{','.join(ids)}").split()
        starts, ends = zip(*(each.split("|") for each in times), strict=True)
        assert len(ids) == 2 and max(starts) <= min(ends)


def test_a_small_year_asks_for_a_small_share_of_wall_minutes(cluster, unbroken):
    assert all(20 < int(job["TimelimitRaw"]) < 60 for job in cluster.jobs(unbroken.folder)[-2:])


def test_heavy_jobs_leave_benchmarks_that_decide_no_rerun(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path)
    benchmarks = sorted(project.folder.glob("logs/benchmarks/*/*.tsv"))
    rules = [file.stem.partition("-")[0] for file in benchmarks]
    assert set(rules) == {"split", "clean", "vocabulary", "tokens", "train"}
    assert all("max_rss" in file.read_text() for file in benchmarks)
    targets = ("split", "vocabulary", "results/M_2009")
    os.utime(benchmarks[1], (0, 0))
    assert project.run("-n", *targets).did_nothing
    shutil.rmtree(project / "logs")
    assert project.run("-n", *targets).did_nothing


@pytest.mark.full
def test_a_site_with_its_own_ways_and_a_short_memory_trains(strict_cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path, 2009)
    (project / "work/vocabulary.json").unlink()
    gpus = {"gpu_type": "a100-80gb", "gpus": 2, "gres": "gpu,scratch:10G"}
    project.configure(SITE, qos="quick", slurm=gpus | {"qos": "long", "constraint": "nvlink"})
    controller = strict_cluster.start(*SNAKEMAKE, "results/M_2009", cwd=project.folder)
    line = next(line for line in controller.stdout if "SLURM jobid" in line and "train" in line)
    job = re.search(r"SLURM jobid (\d+)", line)[1]
    pause(controller)  # as between two polls that are minutes apart
    shown = strict_cluster.run("scontrol", "show", "job", job)
    strict_cluster.forgets(job)
    os.killpg(controller.pid, signal.SIGCONT)
    finish(controller)
    assert "Features=nvlink" in shown and "TresPerJob" not in shown
    assert "TresPerNode=gres:gpu:a100-80gb:2,gres:scratch:10G" in shown
    assert [each["QOS"] for each in strict_cluster.jobs(project.folder)] == ["quick", "long"]
    assert project.weights()["2009"] == unbroken.weights()["2009"]


@pytest.mark.full
def test_the_control_chain_asks_for_its_own_time_on_mig_slices(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path)
    project.configure(mining={"shuffled_control": True})
    project.configure(SITE, slurm={"gpu_type": "a100_3g.20gb", "gpus": 2})
    controller = cluster.start(*SNAKEMAKE, "results/mining/losses.csv", cwd=project.folder)
    line = next(each for each in controller.stdout if "rule_training_cells" in each)
    job = re.search(r"SLURM jobid (\d+)", line)[1]
    shown = cluster.run("scontrol", "show", "job", job)
    until(lambda: cluster.state(job) not in ("PENDING", "RUNNING", "COMPLETING"), "the job")
    os.killpg(controller.pid, signal.SIGINT)
    controller.communicate()
    assert cluster.state(job) == "COMPLETED"
    assert "gres:gpu:a100_3g.20gb:2" in shown and "TimeLimit=00:" in shown


def test_a_second_run_submits_nothing(cluster, unbroken):
    before = cluster.jobs(unbroken.folder)
    assert "Nothing to be done" in cluster.run(*SNAKEMAKE, "results/M_2009", cwd=unbroken.folder)
    assert cluster.jobs(unbroken.folder) == before


@pytest.mark.full
def test_evaluation_fine_tunes_on_one_gpu_and_then_submits_nothing(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path)
    # Its 48 papers have too few held out to test on.
    project.configure(evaluation=QUICK_EVALUATION | {"arxiv": {"heldout_test": False}})
    for _ in range(2):
        cluster.run(*SNAKEMAKE, "evaluate", cwd=project.folder)
        jobs = cluster.jobs(project.folder)
        rules = [job["Comment"].removeprefix("rule_").split("_wildcards")[0] for job in jobs]
        assert sorted(rules) == ["cpu_cells", "cpu_cells", "gpu_cells", "report"]
    for rule, job in zip(rules, jobs, strict=True):
        assert ("gres/gpu:a40=1" in job["ReqTRES"].split(",")) == (rule == "gpu_cells")
    assert "arxiv_major,M_t,M_2009" in (project / "results/evaluation/tasks.csv").read_text()


@pytest.mark.full
def test_an_l40_job_that_sees_no_gpu_fails_once_and_names_its_log(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path, 2009)
    project.configure(runtime={"placeholder_gpus": False})
    project.configure(SITE, account="lab", **{"slurm-l40": {"partition": "gpu"}})
    command = ("snakemake", "--profile", "slurm-l40", "results/M_2009")
    output = cluster.run(*command, cwd=project.folder, status=1)

    (job,) = cluster.jobs(project.folder)
    assert (job["State"], job["Partition"], job["Account"]) == ("FAILED", "gpu", "lab")
    assert "gres/gpu:l40=4" in job["ReqTRES"]
    assert allocations(cluster, job["JobID"]) == 1
    log = re.search(r"logs/train/\S+\.log", output.partition("Error in rule train")[2])[0]
    assert (project / log).read_text().count("given 4 GPUs") == 1


@pytest.mark.full
def test_a_year_that_needs_three_wall_limits_finishes_by_itself(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path, 2009)
    project.configure(**ONE_STEP_A_LIMIT)
    project.configure(SITE, slurm={"wall_minutes": 4})
    cluster.run(*SNAKEMAKE, "results/M_2009", cwd=project.folder)
    (job,) = cluster.jobs(project.folder)
    assert job["TimelimitRaw"] == "4" and len(list(project.folder.glob(BENCHMARKS_OF_2009))) == 2
    assert allocations(cluster, job["JobID"]) == project.provenance(2009)["steps"] == 3
    (log,) = project.folder.glob(f"logs/slurm/rule_train/*/{job['JobID']}.log")
    assert re.findall(r"M_2009 step (\d)/3", log.read_text()) == ["1", "2", "3"]
    assert project.weights()["2009"] == unbroken.weights()["2009"]


@pytest.mark.full
def test_where_requeueing_is_forbidden_retries_finish_the_year(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path, 2009)
    project.configure(**ONE_STEP_A_LIMIT)
    project.configure(SITE, slurm={"wall_minutes": 4, "sbatch_options": "--no-requeue"})
    cluster.run(*SNAKEMAKE, "results/M_2009", "--retries", "20", cwd=project.folder)
    assert states(cluster, project) == ["FAILED", "FAILED", "COMPLETED"]
    assert project.weights()["2009"] == unbroken.weights()["2009"]


def preempted_in_training(cluster, project, site):
    project.configure(SITE, slurm=site)
    controller = cluster.start(*SNAKEMAKE, "results/M_2008", cwd=project.folder)
    job, _ = freeze_in_training(cluster, project, 2008)
    cluster.submit("--partition=urgent", "--gpus=a40:8", "--wrap=true")
    return controller, job


@pytest.mark.full
@pytest.mark.parametrize("partition", ["requeued", "cancelled", "cancelled-grace"])
def test_a_preempted_year_resumes_under_the_one_command(cluster, unbroken, tmp_path, partition):
    project = unbroken.copy_without(tmp_path, 2008, 2009)
    controller, job = preempted_in_training(cluster, project, {"partition": partition})
    finish(controller)
    assert [each["JobID"] for each in cluster.jobs(project.folder)] == [job]
    assert "resumes at step" in project.training_log(2008)
    assert project.weights()["2008"] == unbroken.weights()["2008"]


@pytest.mark.full
def test_a_preempted_job_that_cannot_be_requeued_stops_the_run(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path, 2008, 2009)
    site = {"partition": "cancelled", "sbatch_options": "--no-requeue"}
    controller, _ = preempted_in_training(cluster, project, site)
    assert "run the same command to continue" in finish(controller, status=1)


@pytest.mark.full
def test_ctrl_c_scancel_and_a_killed_controller_lose_nothing(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path, 2008, 2009)

    def start():
        for log in project.folder.glob("logs/train/*.log"):
            log.unlink()
        return cluster.start(*SNAKEMAKE, "results/M_2008", cwd=project.folder)

    controller = start()
    freeze_in_training(cluster, project, 2008)
    os.killpg(controller.pid, signal.SIGINT)
    controller.communicate()
    assert states(cluster, project) == ["CANCELLED"]

    controller = start()
    cluster.run("scancel", freeze_in_training(cluster, project, 2008)[0])
    finish(controller, status=1)

    controller = start()
    job, trainer = freeze_in_training(cluster, project, 2008)
    assert "resumes at step" in project.training_log(2008)
    kill(controller)

    controller = start()
    assert any(f"scancel {job}" in line for line in controller.stdout)
    os.kill(trainer, signal.SIGCONT)
    finish(controller)
    assert states(cluster, project) == ["CANCELLED", "CANCELLED", "COMPLETED"], "no twin"
    assert project.weights()["2008"] == unbroken.weights()["2008"]


@pytest.mark.full
def test_the_controller_runs_as_a_job_and_outlives_its_wall_limit(cluster, unbroken, tmp_path):
    project = unbroken.copy_without(tmp_path, 2008, 2009)
    project.configure(SITE, account="lab")
    command = ("scripts/submit-controller", *SNAKEMAKE[1:], "results/M_2008")
    controller = cluster.run(*command, cwd=project.folder).strip()
    job, trainer = freeze_in_training(cluster, project, 2008)
    cluster.run("scancel", "--batch", "--signal=USR1", controller)  # as at its wall limit
    log = project / f"logs/controller-{controller}.log"
    until(lambda: f"scancel {job}" in log.read_text(), "the controller's second allocation")
    os.kill(trainer, signal.SIGCONT)

    jobs = cluster.jobs(project.folder)
    assert [(each["JobID"], each["State"], each["Account"]) for each in jobs] == [
        (controller, "COMPLETED", "lab"),
        (job, "COMPLETED", "lab"),
    ], log.read_text()
    assert project.weights()["2008"] == unbroken.weights()["2008"]


CHECK = ("annualbert", "check", "--profile", "slurm")


def slurm_problems(cluster, project):
    output = cluster.run(*CHECK, cwd=project.folder, status=1)
    return "\n".join(re.findall(r"^PROBLEM +Slurm +(.*)", output, re.MULTILINE)), output


def test_check_accepts_a_site_that_ran_and_submits_nothing(cluster, unbroken):
    queue = ("squeue", "-h", "--states=all", "--format=%i")
    before = set(cluster.run(*queue).split())
    assert "training is accepted: 8 × a40" in cluster.run(*CHECK, cwd=unbroken.folder)
    assert set(cluster.run(*queue).split()) <= before


def test_check_names_each_setting_that_slurm_refuses_and_no_other(cluster, tmp_path):
    project = Project.on_the_miniature(tmp_path)
    project.configure(SITE, slurm={"partition": "short", "gpu_type": "l40", "gpus": 5})
    problems, output = slurm_problems(cluster, project)
    assert re.findall(r"`slurm\.(\w+)", problems) == ["gpus"] and "gpu:l40:4" in output
    assert re.search(r"warning +Slurm +`slurm.wall_minutes: 1440`", output)


@pytest.mark.full
@pytest.mark.parametrize(
    ("site", "named"),
    [
        ({"account": "nobody"}, "Set `account`"),
        ({"cpu_partition": "short"}, "Set `cpu_partition`"),
        ({"slurm": {"partition": "nowhere"}}, "slurm.partition: nowhere"),
        ({"slurm": {"gpu_type": "h100"}}, "slurm.gpu_type: h100"),
        ({"slurm": {"gpu_type": "a100-80gb"}}, "slurm.gpus: 8"),
        ({"slurm": {"constraint": "hopper"}}, "slurm.constraint: hopper"),
        ({"slurm": {"gres": "gpu,tape:1"}}, "slurm.gres: gpu,tape:1"),
        ({"slurm": {"qos": "royal"}}, "slurm.qos: royal"),
        ({"qos": "royal"}, "`qos: royal`"),
        ({"slurm": {"memory_gb_per_gpu": 200}}, "slurm.memory_gb_per_gpu: 200"),
        ({"slurm": {"cpus_per_gpu": 20}}, "slurm.cpus_per_gpu: 20"),
        ({"slurm": {"sbatch_options": "--no-such"}}, "slurm.sbatch_options: --no-such"),
        ({"slurm": {"wall_minutes": 3}}, "save_margin_seconds"),
    ],
)
def test_check_names_the_one_setting_at_fault(strict_cluster, tmp_path, site, named):
    project = Project.on_the_miniature(tmp_path)
    project.configure(SITE, **site)
    problems, output = slurm_problems(strict_cluster, project)
    assert named in problems and "\n" not in problems, output
