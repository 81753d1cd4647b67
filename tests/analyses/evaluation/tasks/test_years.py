import json
from datetime import date
from types import SimpleNamespace

import pandas as pd
import pytest

from annualbert.analyses.engine.cached_tasks import TaskContext
from annualbert.analyses.evaluation.analyses import ANALYSES
from annualbert.analyses.evaluation.tasks.datasets import Task
from annualbert.analyses.evaluation.tasks.table import score_tasks
from annualbert.analyses.evaluation.tasks.years import choose_model, read_test_dates
from annualbert.config.loading import parse_config
from annualbert.report.evaluation import tasks_section
from annualbert.report.facts import Found
from tests.analyses.inline import Inline, records, source
from tests.tiny import tiny_model

YEARS = {"last": 2013, "fold": [2010, 2011]}  # M_2008, M_2009, M_2012, M_2013
CONFIG = parse_config({"years": YEARS})


def table(**columns):
    return pd.DataFrame({"text": ["quark", "graph"], "label": ["a", "b"], **columns})


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("columns", "model"),
    [
        ({"date": ["2014-05-01", "2013-12-31"]}, 2012),
        ({"date": pd.to_datetime(["2012-03-01", "2020-01-01"])}, 2009),
        ({"Published": [date(2009, 1, 1), date(2010, 1, 1)]}, 2008),
        ({"year": [2013, 2014]}, 2012),
        ({"year": [2013.0, None]}, 2012),
        ({"date": ["2024-01-05"] * 2, "created_at": ["2010-03", "2013-03"]}, 2009),
        ({"year": [2030, 2031]}, 2013),
        ({"date": ["2008-12-31", "2013-01-01"]}, None),
        ({"published": [True, False]}, 2013),
    ],
)
def test_no_test_example_precedes_the_models_cutoff(tmp_path, form, columns, model):
    file = tmp_path / f"test.{form}"
    getattr(table(**columns), f"to_{form}")(file, index=False)
    options = {"text": "text", "label": "label"}
    found = read_test_dates(TaskContext(tmp_path, tmp_path), [source(file)], options)
    assert choose_model(CONFIG, Task("own", "own", "classification"), **found).year == model


@pytest.mark.parametrize(("year", "model"), [(2009, 2009), (2011, 2009), (2012, 2012)])
def test_a_folded_year_never_meets_a_later_model(year, model):
    assert choose_model(CONFIG, Task("own", "own", "classification", year)).year == model


def test_the_table_its_notes_and_the_report_name_the_model(tmp_path):
    tests = {
        "dated": table(date=["2013-03-01", None]),
        "undated": table(),
        "early": table(date=["2001-03-01"] * 2),
        "set": table(date=["2001-03-01"] * 2),
    }
    own, train = [], tmp_path / "train.csv"
    table(date=["1999-01-01"] * 2).to_csv(train, index=False)
    for name, test in tests.items():
        test.to_csv(file := tmp_path / f"{name}.csv", index=False)
        own.append({"name": name, "train": str(train), "dev": str(train), "test": str(file)})
    own[-1]["year"] = 2008
    models = {str(y): tiny_model(tmp_path / str(y), seed=y) for y in CONFIG.years.modelled}
    evaluation = {"models": "M_t", "baselines": [], "tasks": [], "own_tasks": own, "seeds": 1}
    context = Inline(tmp_path, models=models, years=YEARS, evaluation=evaluation)
    found = context.finish(score_tasks)

    rows = pd.DataFrame(records(found.tables["tasks"]))
    used = dict(rows.loc[rows["model"] == "M_t", ["task", "checkpoint"]].to_numpy())
    assert used == {"dated": "M_2012", "undated": "M_2013", "set": "M_2008"}
    (needs,) = (each.needs(context.config) for each in ANALYSES if each.name == "tasks")
    assert set(used.values()) <= {f"M_{name}" for name in needs.models}
    dated, undated, early = found.notes
    assert "M_2012" in dated and "1 have no date" in dated
    assert "M_2013: the last model" in undated and "may have read later text" in undated
    assert "left out of early" in early and "`year: 2008`" in early

    about = json.loads(json.dumps(found.about)) | {"commits": {"BERT": "c0ffee", "mine": None}}
    stored = Found({"tasks": rows}, found.notes, about)
    section = tasks_section(SimpleNamespace(config=context.config, found=lambda *_, **__: stored))
    shown = {each.caption.name: each.rows for each in section.tables}
    assert shown["tasks"][2][-1] == "left out"
    assert [row[4] for row in shown["task-sizes"]] == ["M_2012", "M_2013", "", "M_2008"]
    assert shown["task-baselines"] == [["BERT", "c0ffee"]]
