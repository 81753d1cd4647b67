"""The tutorial, typed from top to bottom. Only its download is replaced."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from random import Random

import pytest
import yaml

from annualbert import Series
from annualbert.demo import language
from tests.docs.manual import CHECKOUT, blocks_of
from tests.workflow.installs import build_wheel, install
from tests.workflow.project import Project

pytestmark = pytest.mark.full
PAGE = CHECKOUT / "docs/tutorial.md"
DOWNLOAD = Path("fomc-hawkish-dovish/data/raw_data")


def follow(folder, python, **settings):
    """Returns what each command printed. `settings` go on top of each edit to the config."""
    here, printed = folder, []
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_WAIT_POLICY": "passive"}
    if python != sys.executable:
        environment.pop("PYTHONPATH", None)
    for block in blocks_of(PAGE):
        if block.language == "yaml":
            Project(here).configure(**yaml.safe_load(block.text) | settings)
        for command in block.commands if block.language == "sh" else ():
            if command.startswith("cd "):
                here /= command.removeprefix("cd ")
            elif not command.startswith("git clone"):
                typed = re.sub("^(annualbert|snakemake) ", rf"'{python}' -m \1 ", command)
                done = subprocess.run(
                    ["bash", "-c", typed], cwd=here, env=environment, capture_output=True, text=True
                )
                assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
                printed.append(f"$ {command}\n{done.stdout}{done.stderr}")
    (folder / "transcript.txt").write_text("".join(printed))  # for the page's sample outputs
    return printed


def assert_a_year_was_added_and_all_handed_over(printed, folder):
    *_, last_run = (each for each in printed if each.startswith("$ snakemake mine"))
    trained = re.findall(r"^(?:local)?rule train:\n(?:    .*\n)*?.*year=(\w+)", last_run, re.M)
    assert sorted(trained) == ["2021", "2021r2", "2021r3"]
    shutil.rmtree(folder / "fed")
    assert (folder / "fed-series/report.html").is_file()
    trend = Series(folder / "fed-series").trend("The [MASK] remained strong.", "trade")
    assert trend["year"].max() == 2021 and (trend["low"] < trend["high"]).all()


def test_on_the_real_minutes_it_ends_in_the_finding_that_it_shows(shared_data, tmp_path):
    with tarfile.open(shared_data / "corpora/fomc-minutes.tar.gz") as archive:
        archive.extractall(tmp_path / DOWNLOAD, filter="data")
    printed = follow(tmp_path, sys.executable)
    finding = next(each for each in printed if "--years 2019,2021" in each)
    assert re.search(r"2021 .*seen 15\), a real fall .*seen 134\), a real rise", finding)
    assert any("supply bottlenecks" in each for each in printed)
    page = (tmp_path / "fed/results/report.html").read_text()
    assert "the average model beats a bigram model" in page and "pandemic" in page
    assert_a_year_was_added_and_all_handed_over(printed, tmp_path)


def test_a_built_package_runs_it_on_a_generated_corpus(tmp_path):
    random, (field, about) = Random(0), next(iter(language.FIELDS.items()))
    (minutes := tmp_path / DOWNLOAD / "meeting_minutes").mkdir(parents=True)
    for year, month in ((year, month) for year in range(2017, 2022) for month in (3, 6, 9, 12)):
        topic = random.choice(list(about.topics))
        text = [language.sentence(random, language.STATEMENTS, field, topic) for _ in range(800)]
        text[::20] = ["The trade and supply of goods remained strong."] * 40
        (minutes / f"{year}{month:02}15.txt").write_text(" ".join(text))
    python = install(build_wheel(tmp_path / "dist"), tmp_path / "venv")
    briefly = {"base": {"epochs": 1}, "later": {"epochs": 1}}
    small = {"layers": 1, "hidden": 32}
    printed = follow(tmp_path, python, training=briefly, model=small)
    assert_a_year_was_added_and_all_handed_over(printed, tmp_path)
