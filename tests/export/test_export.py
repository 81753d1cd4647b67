import json
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from copy import deepcopy
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import yaml
from huggingface_hub import ModelCard
from tokenizers import Tokenizer

from annualbert import Series
from annualbert.chain.jobs import Prepared, make_jobs
from annualbert.chain.methods import methods_paragraph
from annualbert.cli import main
from annualbert.corpus.heldout import is_heldout
from annualbert.errors import UserError
from annualbert.export import manifest
from annualbert.export.stage import export
from annualbert.storage.store import Store
from tests.inline_steps import analyse, prepare, step, train, write_dump
from tests.workflow.project import TINY, papers_of

STORE, BUDGET, HELDOUT = Store(Path("store")), 300, 0.25
SETTINGS = deepcopy(TINY) | {
    "years": {"last": 2011, "fold": [2009]},
    "corpus": {"generated": True, "heldout": HELDOUT, "exclude_revised": True},
    "seed": 3,
}
SETTINGS["training"] |= {"tokens_per_year": BUDGET, "replay": 0.5, "recipe": "fast"}
YEARS = {"M_2008": [2008], "M_2010": [2009, 2010], "M_2011": [2011], "M_all": range(2008, 2012)}
PAPERS = {year: papers_of(year, 36) for year in range(2008, 2012)}
REVISED = PAPERS[2009][0]
REVISED["versions"] = [{"version": "v2", "created": "Mon, 2 Apr 2018 19:18:42 GMT"}]
EVERY_PAPER = [paper for papers in PAPERS.values() for paper in papers]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    with chdir(folder):
        write_dump(EVERY_PAPER)
        train(SETTINGS | {"inputs": {"metadata": str(folder / "dump.json")}})
    return folder


@pytest.fixture
def project(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "project"))
    return Path.cwd()


@pytest.fixture(scope="module")
def exported(trained, tmp_path_factory):
    """Moved, and with its project and store gone."""
    folder = tmp_path_factory.mktemp("handed")
    with chdir(shutil.copytree(trained, folder / "project")):
        export(folder / "first", STORE, "cc-by-4.0")
        assert all(file.stat().st_nlink == 1 for file in files_of(folder / "first"))
    shutil.rmtree(folder / "project")
    return (folder / "first").rename(folder / "series")


def files_of(folder):
    return [file for file in folder.rglob("*") if not file.is_dir()]


def uses(folder, model):
    table = pq.read_table(folder / f"papers/{model}.parquet").to_pydict()
    return dict(zip(table["id"], table["use"], strict=True))


def provenance(folder, model):
    return json.loads((folder / model / "provenance.json").read_text())


def command(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["annualbert", *map(str, arguments)])
    monkeypatch.setattr("annualbert.cli.reporting_to", lambda _: chdir("."))
    try:
        main()
    except UserError as error:
        return f"{capsys.readouterr().out}Error: {error}"
    return capsys.readouterr().out


def test_series_answers_from_an_export_as_it_did_in_the_project(exported, trained):
    there, here = (
        Series(folder).trend("We study the [MASK].", ["graph", "topic2011"])
        for folder in (exported, trained / "results")
    )
    assert there.equals(here) and there["count"].notna().all()


def test_every_card_is_the_hubs_and_its_example_runs(exported, monkeypatch):
    monkeypatch.chdir(exported)
    for file in [exported / "README.md", *exported.glob("M_*/README.md")]:
        card = ModelCard.load(file)
        assert card.data.pipeline_tag == "fill-mask" and "generated text" in card.text
        exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1], {})
    card = ModelCard.load(exported / "README.md")
    assert card.data.license == "cc-by-4.0" and "Junjie Dong" in card.text and "Broise" in card.text
    assert (exported / "methods.txt").read_text() in card.text


def test_it_holds_no_link_no_private_path_and_no_text_of_a_paper(exported, trained):
    for file in files_of(exported):
        assert not file.is_symlink()
        content = (
            pq.read_table(file).to_pylist() if file.suffix == ".parquet" else file.read_bytes()
        )
        assert trained.name not in str(content) and "We study the" not in str(content)


@pytest.mark.parametrize("model", YEARS)
def test_the_ids_are_those_whose_tokens_the_trainer_read(exported, trained, model):
    listed = uses(exported, model)
    own = [paper for year in YEARS[model] for paper in PAPERS[year] if paper is not REVISED]
    assert set(listed) == {paper["id"] for paper in own}
    assert all((use == "held out") == is_heldout(name, HELDOUT) for name, use in listed.items())

    tokenizer = Tokenizer.from_file(str(exported / model / "tokenizer.json"))
    files = provenance(exported, model)["job"]["train"]
    stream = b"".join((trained / "store" / file["path"]).read_bytes() for file in files)
    cut = 0
    for paper in own:
        text = f"{paper['title']} {paper['abstract']}"
        ids = np.array(tokenizer.encode(text, add_special_tokens=False).ids, "<u2")
        if listed[paper["id"]] == "trained":
            cut += ids.tobytes() not in stream
        else:
            assert ids.tobytes() not in stream
    assert "not drawn" in listed.values() and cut <= len(files)  # where each budget ran out


def test_its_config_plans_these_very_models_whatever_was_run_since(project, tmp_path):
    run = json.loads(Path("work/run.json").read_text())
    run["config"] |= {"seed": 9, "model": {}, "years": {}, "vocab": {"min_count": 7}}
    run["config"]["training"] = {"min_tokens": 100}
    Path("work/run.json").write_text(json.dumps(run))
    export(tmp_path / "series", STORE)

    with chdir(tmp_path):
        Path("data").mkdir()
        write_dump(EVERY_PAPER, "data/dump.json")
        again = prepare(yaml.safe_load(Path("series/config.yaml").read_text()))
        prepared = Prepared.load(again.store, again.config.model_names)
        jobs = make_jobs(again.config, prepared, {}, again.store)
    made = {model: provenance(project / "results", model)["fingerprint"] for model in YEARS}
    assert {job.title: job.fingerprint for job in jobs} == made


def test_frozen_years_list_the_papers_of_the_dump_that_they_were_trained_on(project, exported):
    write_dump(EVERY_PAPER[5:])
    train(SETTINGS | {"frozen_through": 2011})
    shutil.rmtree("work")
    export(Path("series"), STORE)
    assert all(uses(Path("series"), model) == uses(exported, model) for model in YEARS)
    assert "through 2011 were frozen" in Path("series/config.yaml").read_text()


def test_a_corpus_that_was_rebuilt_without_changing_a_model_stands_in(project, exported):
    write_dump([paper | {"categories": "hep-ph"} for paper in EVERY_PAPER])
    train(SETTINGS)
    for entry in provenance(exported, "M_all")["job"]["data"]["corpus"].values():
        shutil.rmtree(STORE / entry)
    export(Path("series"), STORE)
    assert all(uses(Path("series"), model) == uses(exported, model) for model in YEARS)


def test_verify_notices_a_change_to_any_exported_file(exported, tmp_path, monkeypatch, capsys):
    copy = shutil.copytree(exported, tmp_path / "copy")
    (copy / ".gitattributes").write_text("from the Hub")
    assert command(monkeypatch, capsys, "verify", copy).count(": ok") == len(YEARS) + 1
    for file in files_of(exported):
        name = str(file.relative_to(exported))
        if name != manifest.MANIFEST:
            (copy / name).write_bytes(file.read_bytes() + b" ")
            assert manifest.export_faults(copy) == [f"{name} does not match its hash"]
        (copy / name).unlink()
        assert re.search(
            f"{name} is missing.*Error", command(monkeypatch, capsys, "verify", copy), re.S
        )
        shutil.copy(file, copy / name)
    (copy / "M_2008/added_tokens.json").write_text("{}")
    assert manifest.export_faults(copy) == ["M_2008/added_tokens.json was not exported"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: Path("results/M_2010/OUTDATED.txt").touch(), "M_2010: it is outdated"),
        (lambda: Path("results/M_2011/config.json").write_text("{}"), "config.json does not match"),
        (lambda: shutil.rmtree("results/M_2008"), "its parent M_2008 is missing"),
        (lambda: shutil.rmtree("results/vocab"), "words.parquet is missing"),
        (lambda: shutil.rmtree("store/corpus"), "corpus of M_2008 is no longer whole"),
        (lambda: shutil.rmtree("results"), "holds no model"),
    ],
)
def test_what_cannot_be_vouched_for_is_refused_and_nothing_is_left(
    project, tmp_path, spoil, message
):
    spoil()
    with pytest.raises(UserError, match=message):
        export(tmp_path / "series", STORE)
    assert list(tmp_path.iterdir()) == [project]


def test_a_co_author_gets_the_report_and_its_tables_only_while_they_are_current(
    project, monkeypatch, capsys
):
    def hand_over(folder):
        return command(monkeypatch, capsys, "export", folder, "--report")

    assert "Run `snakemake report`" in hand_over("early")
    settings = SETTINGS | {"inputs": {"metadata": str(project / "dump.json")}}
    run = train(settings)
    analyse(run, "new_words")
    step(run, "report")
    Path("results/report/my-notes.txt").write_text("private")
    assert "Exported 4" in hand_over("series")
    exhibits = [file.relative_to("results") for file in Path("results/report").glob("*/*")]
    for name in ("report.html", "mining/new_words.csv", *exhibits):
        content = Path("series", name).read_bytes()
        assert content == Path("results", name).read_bytes() and bytes(project) not in content
    assert exhibits and not Path("series/report/my-notes.txt").exists()
    assert "`report.html`" in Path("series/README.md").read_text()
    assert not manifest.export_faults(Path("series"))
    export(Path("models"), STORE)
    assert not [*Path("models").rglob("*.csv"), *Path("models").rglob("*.html")]

    receipt = Path("results/.written/report.json").rename("receipt")  # 0.2.0 wrote none
    assert "Run `snakemake report`" in hand_over("unchecked")
    receipt.rename("results/.written/report.json")
    Path("results/mining/new_words.csv").write_text("edited")
    assert "new_words.csv has changed" in hand_over("edited")
    step(prepare(settings | {"seed": 4}), "preview")
    assert "Only a sound, current" in hand_over("stale") and not Path("stale").exists()


def test_a_folder_must_be_new_or_empty(project, monkeypatch, capsys):
    assert "exists already" in command(monkeypatch, capsys, "export", "store")
    assert "Nothing was exported" in command(monkeypatch, capsys, "export", "dump.json/series")
    Path("empty").mkdir()
    assert "Exported 4 model(s)" in command(monkeypatch, capsys, "export", "empty")


def test_the_methods_paragraph_has_this_runs_numbers(exported):
    text, kept = methods_paragraph(exported), [p["id"] for p in EVERY_PAPER if p is not REVISED]
    for expected in (
        "trained on generated text",
        "4 masked language models (M_2008, M_2010, M_2011 and M_all)",
        f"held {len(kept)} papers, each as its title and abstract",
        f"kept {sum(is_heldout(name, HELDOUT) for name in kept)} of them",
        f"at most {BUDGET} tokens for each modelled year, gave {3 * BUDGET} training tokens",
        "The cutoff could not be checked: the dump does not date the latest version of any",
        "50% as much text again from earlier years",
        "peak learning rate of 0.0005",
        "Muon on the hidden matrices",
        f"{provenance(exported, 'M_2011')['heldout_loss']:.2f} nats for M_2011",
    ):
        assert expected in text
    assert not re.search("full text|looks ahead|was AdamW|changed since", text)


def test_the_methods_paragraph_names_the_models_that_differ_and_needs_no_torch(project):
    changed = provenance(project / "results", "M_all")
    changed["recipe"] |= {"optimizer": "adamw", "epsilon": 0.5}
    Path("results/M_all/provenance.json").write_text(json.dumps(changed))
    Path("results/M_2011/OUTDATED.txt").touch()
    program = (
        "import sys, pathlib; sys.modules['torch'] = None\n"
        "from annualbert.chain.methods import methods_paragraph\n"
        "print(methods_paragraph(pathlib.Path('results')))"
    )
    text = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "For M_2008, M_2010 and M_2011, the optimizer was Muon" in text
    assert re.search(r"For M_all, the optimizer was AdamW[^;]*epsilon = 0\.5", text)
    assert "changed since the training of M_2011" in text
