"""Seeded sequences of changes and targets, against an oracle that knows nothing of hashes."""

import os
import random
import shutil

import pytest

from tests.workflow.project import Project, names, papers_of

EVERY_MODEL, TABLE = "every model", "results/mining/pca.csv"


class Oracle:
    """A model is what its years' edits and its learning rate make it."""

    def __init__(self):
        self.last, self.rate, self.edited = 2010, 5e-4, set()
        self.fingerprints = {}  # of every model that was ever trained

    def identity(self, name):
        through = 2009 if name == "all" else int(name)
        edits = frozenset(year for year in self.edited if year <= through)
        return name, edits, self.rate if name not in ("2008", "all") else None

    @property
    def models(self):
        return [*names(2008, self.last), "all"]


def edit_a_year(project, oracle, rng):
    year = rng.randint(2008, oracle.last)
    project.change(year)
    oracle.edited ^= {year}
    if rng.random() < 0.5:
        os.utime(project / "dump.json", (1e9, 1e9))


def change_the_rate(project, oracle, rng):
    oracle.rate = {5e-4: 3e-4, 3e-4: 5e-4}[oracle.rate]
    project.configure(training={"later": {"learning_rate": oracle.rate}})


def move_the_last_year(project, oracle, rng):
    oracle.last = {2010: 2011, 2011: 2010}[oracle.last]
    project.configure(years={"last": oracle.last})


def shuffle_and_relabel(project, oracle, rng):
    project.change(2009, categories=rng.choice(["cs.CL", "gr-qc"]))
    project.write(rng.sample(project.papers(), len(project.papers())))


def delete_something(project, oracle, rng):
    model = f"results/M_{rng.choice(oracle.models)}"
    others = [".snakemake", "work", "results", "results/vocab", "store/tokens", "store/corpus"]
    shutil.rmtree(project / rng.choice([model, model, rng.choice(others)]), ignore_errors=True)


CHANGES = [edit_a_year] * 2 + [change_the_rate, move_the_last_year, shuffle_and_relabel]
CHANGES += [delete_something] * 2


@pytest.mark.full
@pytest.mark.parametrize(("seed", "runs"), [(0, 8), (1, 20), (2, 20)])
def test_every_run_leaves_its_target_current_and_submits_nothing_needless(tmp_path, seed, runs):
    rng, oracle = random.Random(seed), Oracle()
    project = Project.create(tmp_path, last=2010, training={"one_time": {"through": 2009}})
    project.write(project.papers() + papers_of(2011))
    history, tables = [], {}
    for run in range(runs):
        for change in rng.sample(CHANGES, rng.randint(0, 2) if run else 0):
            change(project, oracle, rng)
            history.append(change.__name__)
        model = rng.choice(oracle.models)
        needed = {
            EVERY_MODEL: oracle.models,
            TABLE: oracle.models[:-1],
            f"results/M_{oracle.last}": oracle.models[:-1],
            f"results/M_{model}": [model] if model == "all" else names(2008, int(model)),
            "plan": [],
            "results/report.html": [],
        }
        target = rng.choice(list(needed)) if run else EVERY_MODEL
        flags = ["--forceall"] * (rng.random() < 0.15)
        history.append([target, *flags])
        targets = [target]
        if target == EVERY_MODEL:
            targets = [f"results/M_{oracle.last}", "results/M_all", TABLE, "results/report.html"]
        outcome = project.run(*targets, *flags)

        lacking = [n for n in needed[target] if oracle.identity(n) not in oracle.fingerprints]
        assert sorted(outcome.trained) == lacking, (history, outcome.text)
        for name in lacking:
            fingerprint = project.provenance(name)["fingerprint"]
            assert fingerprint not in oracle.fingerprints.values()
            oracle.fingerprints[oracle.identity(name)] = fingerprint
        current = [
            name
            for name in project.published()
            if name in oracle.models
            and project.provenance(name)["fingerprint"]
            == oracle.fingerprints.get(oracle.identity(name))
        ]
        assert set(needed[target]) <= set(current), history
        stale = [name for name in project.published() if name not in current]
        assert stale == project.outdated() and (target == "plan" or not stale), history

        assert (project / TABLE).exists() or target not in (EVERY_MODEL, TABLE), history
        if (project / TABLE).exists():
            # A table must never show other numbers for the same models, nor the same for others.
            of = tuple(oracle.identity(name) for name in oracle.models[:-1])
            table = (project / TABLE).read_text()
            if (project / TABLE).with_name("OUTDATED.txt").exists():
                assert target == "plan", history
            else:
                assert tables.setdefault(of, table) == table, history
                assert len(set(tables.values())) == len(tables), history

        report = project / "results/report.html"
        assert report.exists() or target not in (EVERY_MODEL, "results/report.html"), history
        if report.exists() and target != "plan":
            page = report.read_text()
            shown = {each for each in oracle.fingerprints.values() if each[:12] in page}
            assert shown == {project.provenance(name)["fingerprint"] for name in current}, history
