"""A revised paper counts in the year of its latest version, and no earlier model reads it."""

import gzip
import json
import re
import shutil
from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from annualbert.chain.cutoff import unchecked_cutoff
from annualbert.chain.jobs import Prepared, make_jobs
from annualbert.chain.methods import methods_paragraph
from annualbert.corpus.sources import dating
from annualbert.export.papers import write_papers
from annualbert.report.corpus import accounting_section, corpus_section
from annualbert.report.facts import Facts
from annualbert.storage import layout
from annualbert.storage.manifests import read_manifest
from tests.corpus.sources.archive import Archive, eprint, tar_bytes
from tests.inline_steps import prepare, step, train, write_dump
from tests.workflow.project import TINY, Project, papers_of

# Posted, and last revised.
REVISED = {
    "0704.0004": 2008,
    "0705.0005": 2010,
    "0801.0001": 2009,
    "0802.0002": 2011,
    "0901.0001": 2010,
    "0902.0002": 2012,
}


def dated(paper, year):
    return paper | {"versions": [{"version": "v2", "created": f"Mon, 2 Apr {year} 19:18:42 GMT"}]}


def settings(**changes):
    own = deepcopy(TINY) | {"years": {"last": 2011}}
    own["training"]["one_time"]["through"] = 2010
    return own | {key: own.get(key, {}) | value for key, value in changes.items()}


@pytest.fixture(autouse=True)
def papers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = {
        paper["id"]: dated(paper, REVISED.get(paper["id"], year))
        for year in range(2007, 2013)
        for paper in papers_of(year, 12)
        if paper["id"] > "0704"
    }
    write_dump(found.values())
    return found


def build(frozen_through=None, **changes):
    run = prepare(settings(**changes) | {"frozen_through": frozen_through})
    jobs = {
        job.name: job
        for job in make_jobs(
            run.config, Prepared.load(run.store, run.config.model_names), {}, run.store
        )
    }
    rows = [
        row | {"shard": int(file.parent.name)}
        for file in sorted(layout.corpus("arxiv").glob("*/*.parquet"))
        for row in pq.read_table(file).to_pylist()
    ]
    assert len({row["id"] for row in rows}) == len(rows)
    return SimpleNamespace(
        run=run,
        jobs=jobs,
        rows={row["id"]: row for row in rows},
        places=[next((r["shard"] for r in rows if r["id"] == name), None) for name in REVISED],
        years=Prepared.load(run.store, run.config.model_names).corpus,
    )


def retrained(old, new):
    return [
        n
        for n, job in new.jobs.items()
        if n not in old.jobs or job.fingerprint != old.jobs[n].fingerprint
    ]


def cleaned(old, new):
    return [
        y for y, each in new.years.items() if each["entry"] != old.years.get(y, {}).get("entry")
    ]


def rewrite(papers, *names):
    for name in names:
        papers[name]["abstract"] = "We study chatgpt, chatgpt and chatgpt in detail."
    write_dump(papers.values())


def test_a_paper_moves_only_if_it_was_revised_after_its_models_year():
    built = build()
    assert built.places == [2007, 2010, 2009, 2011, 2010, None]
    assert built.rows["0802.0002"]["year"] == 2008
    assert all(each["months"] == [1] * 12 for year, each in built.years.items() if year > 2007)
    assert build(years={"fold": [2009]}).places == [2007, 2010, 2009, 2011, 2009, None]
    assert build(corpus={"exclude_revised": False}).places == [2007, 2007, 2008, 2008, 2009, 2009]


@pytest.mark.parametrize("budget", [None, 150])
def test_text_revised_after_2010_reaches_no_model_through_2010(papers, budget):
    before = build(training={"tokens_per_year": budget})
    rewrite(papers, "0802.0002", "0902.0002")
    after = build(training={"tokens_per_year": budget})
    assert retrained(before, after) == ["2011"] and cleaned(before, after) == [2011]
    words = {row["word"]: row for row in pq.read_table(layout.WORD_TABLE).to_pylist()}
    assert (words["chatgpt"]["entry_year"], words["chatgpt"]["count_2011"]) == (2011, 3)
    shutil.copytree(after.run.store / after.jobs["2011"].tokenizer, layout.model("2011"))
    write_papers(after.jobs["2011"], after.run.store, Path("papers.parquet"))
    listed = {row["id"]: row["year"] for row in pq.read_table("papers.parquet").to_pylist()}
    assert listed["0802.0002"] == 2011 and len(listed) == 13


def test_an_edit_to_a_paper_that_stays_cleans_its_year_alone(papers):
    before = build()
    rewrite(papers, "0803.0003")
    assert cleaned(before, build()) == [2008]


def test_a_paper_revised_after_the_last_year_waits_for_that_year():
    before, after = build(), build(years={"last": 2012})
    assert after.rows["0902.0002"]["shard"] == 2012
    assert retrained(before, after) == ["2012"] and cleaned(before, after) == [2012]


def test_freezing_moves_nothing_and_a_frozen_paper_is_not_trained_on_again(papers):
    before = build()
    assert retrained(before, build(frozen_through=2010)) == []
    assert not any(read_manifest("corpus")["frozen_differing"].values())
    for name in ("0803.0003", "0801.0001"):
        papers[name] = dated(papers[name], 2011)
    rewrite(papers, "0803.0003", "0801.0001")
    assert retrained(before, build(frozen_through=2010)) == []
    assert read_manifest("corpus")["frozen_differing"] == {
        "2007": 0,
        "2008": 1,
        "2009": 1,
        "2010": 0,
    }


def test_years_frozen_with_their_revised_papers_keep_them():
    build(corpus={"exclude_revised": False})
    built = build(frozen_through=2008)
    assert built.places == [2007, 2007, 2008, 2008, 2010, None]
    assert built.jobs["2010"].data["with_earlier_years"]["revised_later"] == 1


def test_the_later_of_the_record_and_the_eprint_decides_and_the_body_moves_too(monkeypatch):
    archive = Archive(Path())
    archive.text_dir = Path("store/text")
    archive.folder.mkdir()

    def bring(number, year, members):
        time = int(datetime(year, 6, 1, tzinfo=UTC).timestamp())
        (archive.folder / f"arXiv_src_0801_00{number}.tar").write_bytes(tar_bytes(members, time))
        archive.update()
        return build(inputs={"sources": "sources"})

    build()
    bring(1, 2008, {"0802/0802.0002.gz": eprint("proton"), "0805/0805.0005.gz": eprint("pion")})
    bring(2, 2011, {"0804/0804.0004.gz": gzip.compress(b"%!PS-Adobe-2.0\n")})
    before = bring(3, 2010, {"0803/0803.0003.gz": eprint("quark")})
    for name, shard, word in [("0802.0002", 2011, "proton"), ("0803.0003", 2010, "quark")]:
        assert before.rows[name]["shard"] == shard and word in before.rows[name]["sentences"][-1]
    assert before.rows["0804.0004"]["shard"] == 2008 and not before.years[2008]["dropped"]

    after = bring(3, 2010, {"0803/0803.0003.gz": eprint("neutrino")})
    assert cleaned(before, after) == [2008, 2010]
    assert after.years[2008]["text"] == before.years[2008]["text"]
    assert "neutrino" in after.rows["0803.0003"]["sentences"][-1]
    monkeypatch.setattr(dating, "_read", None)  # unchanged text is not read again
    assert cleaned(after, build(inputs={"sources": "sources"})) == []


def test_the_reports_accounts_add_up(papers):
    papers["0802.0002"]["abstract"] = "This paper has been withdrawn."
    write_dump([*papers.values(), papers["0801.0001"]])
    run = build().run
    step(run, "apply-plan")
    facts = Facts(run.config)
    section = accounting_section(facts)
    records, *parts = map(int, re.findall(r"(?:holds|:) (\d+)", section.text))
    assert (records, parts) == (70, [55, 1, 1, 12, 1, 0]) and sum(parts) == records
    (*yearly, totals), moves = (table.rows for table in section.tables)
    assert totals[1:-1] == [55, 1, 1, 1]
    for (_, kept, dropped, *_), (_, posted, left, came) in zip(yearly, moves, strict=True):
        assert posted - left + came == kept + dropped
    assert list(facts.tokens) == list(range(2007, 2012))
    assert "could not be checked" not in corpus_section(facts).background


def test_where_revisions_are_not_dated_nothing_claims_a_cutoff(papers):
    del papers["0903.0003"]["versions"]
    write_dump(papers.values())
    train(settings(years={"last": 2010}))
    first, last = (Path(f"results/M_{year}/README.md").read_text() for year in (2008, 2010))
    assert "Cutoff: no paper first posted or last revised after 2008" in first
    assert "could not be checked" in last and "Cutoff: no paper" not in last
    built = build(years={"last": 2010})
    caution = unchecked_cutoff(list(built.jobs.values()))
    assert "could not be checked" in caution and "1 of the 43 papers" in caution
    assert caution in methods_paragraph(layout.RESULTS)
    assert caution in corpus_section(Facts(built.run.config)).background
    for job in built.jobs.values():
        del job.data["undated"]
    assert unchecked_cutoff(list(built.jobs.values())) == caution


def test_a_corpus_that_is_not_arxivs_gets_no_caution(papers):
    write_dump(
        {"id": f"US{name}", "year": 2000 + int(name[:2]), "abstract": paper["abstract"]}
        for name, paper in papers.items()
    )
    assert unchecked_cutoff(list(build().jobs.values())) is None


@pytest.mark.full
def test_with_real_dates_no_text_revised_after_2010_changes_a_model_through_2010(
    shared_data, tmp_path
):
    with gzip.open(shared_data / "versions/arxiv-dates.tsv.gz", "rt") as lines:
        latest = {name: last for name, _, last in map(str.split, lines)}
    with gzip.open(shared_data / "arxiv/metadata.jsonl.gz", "rt") as lines:
        real = [
            paper | {"versions": [{"version": "v2", "created": latest[paper["id"]]}]}
            for paper in map(json.loads, lines)
            if paper["id"] in latest and re.match(r"(0[789]|1[01])\d\d\.", paper["id"])
        ][::20]
    rewritten = [
        paper | {"title": "On ChatGPT", "abstract": "ChatGPT wrote this. ChatGPT is new."}
        if latest[paper["id"]] >= "2011" and paper["id"] < "11"
        else paper
        for paper in real
    ]
    assert sum(old != new for old, new in zip(real, rewritten, strict=True)) > 20

    weights = []
    for name, dump in (("real", real), ("rewritten", rewritten)):
        project = Project.create(tmp_path / name, last=2011, vocab={"min_count": 20})
        project.configure(training={"batch_size": 64})
        project.write(dump)
        assert project.run("results/M_2011").trained == ["2008", "2009", "2010", "2011"]
        weights.append(project.weights())
    assert [name for name in weights[0] if weights[0][name] != weights[1][name]] == ["2011"]
