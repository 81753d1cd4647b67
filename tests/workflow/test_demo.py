"""`make demo`, and what a user does with its models and report."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from annualbert.analyses.catalogue import ANALYSES
from annualbert.analyses.mining.losses import masked_losses
from annualbert.demo import planted
from annualbert.report.page import PARTS
from annualbert.storage.tables import read_csv
from tests.report.browser import assert_whole, look_up, opened
from tests.workflow import demo_words
from tests.workflow.project import CHECKOUT, names

pytestmark = pytest.mark.full
WITHOUT_THIS_PROJECT = """
import json, sys
sys.modules["annualbert"] = None  # importing it now fails
from transformers import AutoModelForMaskedLM, AutoTokenizer, pipeline

context, term, *folders = sys.argv[1:]
answers = {}
for folder in folders:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model, report = AutoModelForMaskedLM.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values()) and type(model).__name__ == "RobertaForMaskedLM"
    assert tokenizer.pad_token_id == model.config.pad_token_id
    texts = [context * 100, "A [EQU] result."]
    batch = tokenizer(texts, truncation=True, padding=True, return_tensors="pt")
    assert model(**batch).logits.shape == (2, tokenizer.model_max_length, len(tokenizer))
    top = pipeline("fill-mask", folder)(context)[0]["token_str"]
    answers[folder.removeprefix("M_")] = [top, tokenizer.tokenize(term)]
print(json.dumps(answers))
"""


def make_demo(folder):
    """The Makefile's own commands, with this Python as the install."""
    settings = [f"BIN={Path(sys.executable).parent}", "INSTALLED="]
    done = subprocess.run(
        ["make", "demo", *settings, "--no-print-directory"],
        cwd=folder,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_WAIT_POLICY": "passive"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    lines = (done.stdout + done.stderr).splitlines()
    assert len(lines) < 15 and lines[-1].endswith(str(folder / "demo/results/report.html"))
    assert re.search(r"python.* in 2013 .* in 2013", done.stdout)
    assert re.search(r"blockchain.* in 2015 .* in 2015", done.stdout)
    assert re.search(r"transformer.* shift .*transformer", done.stdout)
    return folder / "demo/results"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("Makefile", "Snakefile", "config.yaml", "workflow", "profiles", "envs"):
        (folder / name).symlink_to(CHECKOUT / name)
    return make_demo(folder)


@pytest.fixture(scope="module")
def answers(demo):
    folders = [f"M_{name}" for name in [*names(2008, 2020), "all"]]
    script = [WITHOUT_THIS_PROJECT, planted.NEW_TERM_CONTEXT, planted.NEW_TERM, *folders]
    done = subprocess.run([sys.executable, "-c", *script], cwd=demo, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_every_model_is_a_stock_hugging_face_folder(answers):
    assert list(answers) == [*names(2008, 2020), "all"]


def test_a_term_planted_in_2015_is_unknown_before_and_the_top_answer_after(answers):
    assert answers["2014"] == [planted.REPLACED_TERM, ["[UNK]"]]
    assert answers["2015"][1] == [planted.NEW_TERM]
    assert answers["2020"][0] == planted.NEW_TERM


@pytest.mark.parametrize("check", [name for name in vars(demo_words) if name.startswith("check_")])
def test_the_tools_for_words_recover_what_was_planted(demo, check):
    getattr(demo_words, check)(demo)


def test_on_planted_sentences_each_years_best_model_is_on_or_next_to_the_diagonal(demo):
    years = range(2008, 2021)
    uses = [(y, use) for y in years for use in planted.uses(y) if use.context]
    texts = [use.context.replace("[MASK]", use.word) for _, use in uses]
    weights = np.array([[use.rate * (own == year) for own, use in uses] for year in years])
    shared = json.loads((demo / "M_2008/config.json").read_text())["vocab_size"]
    # Seven passes mask every word.
    losses = [masked_losses(demo / f"M_{year}", texts, shared, passes=7)[0] for year in years]
    best = (np.array(losses) @ weights.T).argmin(axis=0)
    assert abs(best - np.arange(len(years))).max() <= 1, best


def test_every_analysis_has_its_rows_and_its_section(demo):
    page = (demo / "report.html").read_text()
    left_out = ("baselines", "placebo", "walk_forward")
    for analysis in (each for each in ANALYSES if each.name not in left_out):
        for file in analysis.tables.values():
            assert len(read_csv(demo.parent / file)), file
    sections = page.count('<section id="section-') - page.count("<h2>Not run</h2>")
    assert sections == sum(map(len, PARTS.values())) - 2  # the placebo and walking forward
    assert "not in this run" not in page
    names = re.findall(r'<figure[^>]* id="([^"]+)"', page)
    assert len(names) == len(set(names)) == len(list(demo.glob("report/*/*.csv")))


def test_provenance_links_each_model_to_the_one_before(demo):
    chain = [json.loads((demo / f"M_{n}/provenance.json").read_text()) for n in names(2008, 2020)]
    for parent, child in zip([{}, *chain], chain, strict=False):
        assert child["parent"] == parent.get("fingerprint")
        assert child["parent_weights_sha256"] == parent.get("weights_sha256")
        assert child["recipe"]["epochs"] == 2
        assert {"format", "tokens", "steps", "heldout_loss", "trained_at", "versions"} <= set(child)
    one_time = json.loads((demo / "M_all/provenance.json").read_text())
    assert one_time["parent"] is None
    assert one_time["tokens"] == sum(model["tokens"] for model in chain)


def test_generated_text_is_labelled_wherever_it_shows(demo):
    assert all("generated text" in card.read_text() for card in demo.glob("M_*/README.md"))
    captions = re.findall(r"<figcaption>(.*)</figcaption>", (demo / "report.html").read_text())
    captions = [caption for caption in captions if "From Table" not in caption]
    assert len(captions) > 10 and all("Generated data" in caption for caption in captions)


def test_the_report_accounts_for_every_line_of_the_dump(demo):
    page = (demo / "report.html").read_text()
    assert "kept: LaTeX" in page and "kept: PDF" in page and "dropped: withdrawn" in page
    totals = re.search(r"<td>all</td>(.*)</tr>", page)[1].replace(",", "")
    *outcomes, heldout = map(int, re.findall(r"\d+", totals))
    lines = (demo / "../data/arxiv-metadata-oai-snapshot.json").read_text().splitlines()
    unreadable = (demo / "corpus/arxiv/unreadable.jsonl").read_text().splitlines()
    assert sum(outcomes) + len(unreadable) == len(lines)
    shards = [pq.read_table(shard) for shard in demo.glob("corpus/arxiv/*/*.parquet")]
    assert heldout == sum(sum(shard["heldout"].to_pylist()) for shard in shards)


def test_a_browser_draws_every_figure_and_finds_the_planted_term(demo):
    with opened(demo / "report.html") as page:
        assert_whole(page)
        text, years = look_up(page, planted.NEW_TERM)
        assert "entered the vocabulary in 2015" in text
        assert [year for year, (*_, near) in years.items() if near] == list(range(2015, 2021))
