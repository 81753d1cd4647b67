"""What is written about a corpus that is not arXiv uses its own terms."""

import re
from contextlib import chdir
from pathlib import Path

import lxml.html
import pytest

from annualbert.export.stage import export
from annualbert.storage import layout
from tests.corpus.test_passages import speech
from tests.inline_steps import analyse, step, train

ONCE = {"epochs": 1}
SETTINGS = {
    "inputs": {"metadata": "speeches"},
    "years": {"base": 1904, "last": 1914, "step": 5},
    "corpus": {"name": "speeches", "noun": "speech", "heldout": 0.1},
    "vocab": {"min_count": 2},
    "model": {"layers": 1, "heads": 2, "hidden": 16, "max_length": 128},
    "training": {"base": ONCE, "later": ONCE, "one_time": {"through": None}, "min_tokens": 100},
    "evaluation": {"baselines": [], "tasks": []},
    "mining": {"shifts": {"min_count": 5}},
}
OF_ARXIV = r"(?i)\bpapers?\b|abstract|arxiv|resnet|(?<!pre)scien|neural|\bfields?\b|\bnone\b"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("speeches")):
        Path("speeches").mkdir()
        for year in range(1900, 1915):
            Path(f"speeches/{year}.txt").write_text(speech(year))
        run = train(SETTINGS)
        analyse(run, "mining")
        step(run, "report")
        yield run


def test_the_report_speaks_of_speeches_and_passages(project):
    page = lxml.html.parse(layout.REPORT).getroot()
    for part in page.xpath("//script | //style"):
        part.drop_tree()
    text = " ".join(
        each.text_content() for each in page.xpath("//header | //*[@id='summary'] | //main")
    )
    assert "One model every 5 years" in text and re.search(r"15 speeches in \d+ passages", text)
    assert "Learning and forgetting" in text and "a held-out passage reads like" in text
    assert re.findall(rf".{{0,40}}(?:{OF_ARXIV[4:]}).{{0,40}}", text, re.IGNORECASE) == []


def test_the_cards_and_the_export_do_too(project):
    export(Path("copy"), project.store)
    for file in ("methods.txt", "M_1909/README.md", "README.md"):
        text = Path("copy", file).read_text().partition("## Cite")[0].replace("`papers/", "")
        assert "speeches" in text and not re.search(OF_ARXIV, text), file
    assert "step: 5" in Path("copy/config.yaml").read_text()
