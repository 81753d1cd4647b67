"""Ctrl-C reaches every process of a local run at once. It saves, and the run continues alike."""

import os
import signal
import subprocess
import sys

import pytest
import torch

from annualbert.analyses.engine.cached_tasks import TaskContext
from annualbert.config.evaluation import FineTuning
from annualbert.training.launch import launch
from annualbert.training.launch_spec import Stopped, termination_flag
from tests.training.test_interruptions import saved_step
from tests.training.toy import never, toy_spec, weights
from tests.workflow.project import INTERRUPTIBLE, Project

ON_TWO_PROCESSES = """
import sys
from annualbert.logs import reporting_to
from annualbert.training import launch, launch_spec
launch.training_processes = lambda *_: 2
with reporting_to(None):
    launch.train_to_the_end(launch_spec.LaunchSpec.model_validate_json(sys.argv[1]), 0, None)
"""


@pytest.fixture(autouse=True)
def in_the_foreground():
    """A script's background job inherits an ignored Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupted(command, cue, **options):
    """What it prints after the line with `cue`, at which its process group gets SIGINT."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes, **options) as process:
        next(line for line in process.stdout if cue in line)
        os.killpg(process.pid, signal.SIGINT)
        rest = process.stdout.read()
    assert process.returncode, rest
    return rest


@pytest.mark.full
def test_ctrl_c_on_snakemake_saves_and_the_same_command_ends_in_the_same_bytes(tmp_path):
    project = Project.create(tmp_path / "broken", last=2008)
    project.configure(training={"base": {"epochs": 60}}, runtime=INTERRUPTIBLE["runtime"])
    unbroken = project.copy(tmp_path / "unbroken")
    command = [sys.executable, "-m", "snakemake", "results/M_2008", "--cores", "1"]
    said = interrupted(command, "M_2008 step", cwd=project.folder)
    assert "was stopped and has saved" in said and "KeyboardInterrupt" not in said
    assert list(project.folder.glob("store/models/2008-*/*/checkpoints/step-*"))
    for each in (project, unbroken):
        subprocess.run(command, cwd=each.folder, check=True, capture_output=True)
    assert "resumes at step" in project.training_log(2008)
    assert project.provenance(2008)["weights_sha256"] == unbroken.provenance(2008)["weights_sha256"]


@pytest.mark.full
def test_ctrl_c_saves_the_work_of_several_processes(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    settings = {"dropout": 0.1, "epochs": 30, "runtime": {"log_seconds": 1e-9}}
    broken, unbroken = (toy_spec(tmp_path / name, **settings) for name in "ab")
    command = [sys.executable, "-c", ON_TWO_PROCESSES, broken.model_dump_json()]
    said = interrupted(command, "step 2/")
    assert "was stopped and has saved" in said and "Traceback" not in said
    assert saved_step(broken) >= 2 and not broken.training.model.exists()
    for spec in (broken, unbroken):
        launch(spec, 2, never)
    assert weights(broken) == weights(unbroken)


@pytest.mark.parametrize("at", [4, 9], ids=["midway", "in the last step"])
def test_ctrl_c_saves_fine_tuning_and_no_step_is_made_twice(tmp_path, monkeypatch, at):
    from annualbert.analyses.evaluation.tasks import finetuning
    from annualbert.analyses.evaluation.tasks.examples import Example
    from annualbert.analyses.evaluation.tasks.heads import Classifier
    from tests.tiny import tiny_model

    train, steps = [Example([word], word) for word in ("quark", "graph", "neuron")] * 4, []
    folder, backward = tiny_model(tmp_path / "model"), finetuning.backward
    settings = FineTuning(epochs=3, batch_size=4, learning_rate=0.003)

    def counted(*arguments):
        steps.append(None)
        if len(steps) == at:
            signal.raise_signal(signal.SIGINT)
        backward(*arguments)

    def tuned(resume):
        torch.manual_seed(0)
        model = Classifier(folder, train, 32)
        finetuning.fine_tune(
            model, train, train, settings, 0, TaskContext(tmp_path, tmp_path / resume)
        )
        return model.state_dict()

    monkeypatch.setattr(finetuning, "backward", counted)
    with pytest.raises(Stopped, match="has saved"):
        tuned("broken")
    resumed = tuned("broken")
    assert len(steps) == 9
    torch.testing.assert_close(resumed, tuned("unbroken"), rtol=0, atol=0)


def test_ctrl_c_just_as_a_model_is_finished_still_stops_the_job():
    with pytest.raises(KeyboardInterrupt), termination_flag() as terminated:
        signal.raise_signal(signal.SIGINT)
        assert terminated()
