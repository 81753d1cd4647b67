"""`annualbert init --corpus`."""

import csv
import subprocess
import sys

import pytest
import yaml

from annualbert.cli.fitted_config import fitted_config
from annualbert.config.loading import parse_config
from annualbert.errors import UserError

SENTENCE = "We ask for peace and for a fair trade now. "  # ten words


def fitted(path):
    return parse_config(yaml.safe_load(fitted_config(str(path))[0]))


def test_a_century_of_speeches_gets_a_model_every_few_years(tmp_path):
    for year in range(1900, 2001):
        (tmp_path / f"{year}_speech.txt").write_text(SENTENCE * 300)
    config = fitted(tmp_path)
    assert (config.years.step, config.years.last, config.one_time_through) == (10, 2000, 2000)
    assert (config.model.hidden, config.vocab.min_count, config.corpus.heldout) == (128, 5, 0.05)
    assert config.mining.sentences == config.evaluation.tasks == []


def test_unusual_columns_are_found_and_a_last_year_that_is_cut_is_left_out(tmp_path):
    with (tmp_path / "my: patents #1.csv").open("w") as file:
        rows = csv.writer(file)
        rows.writerow(["Nr", "Owner", "Filed on", "Granted on", "Claim"])
        for number in range(12 * 4 + 3):
            year, month = 2010 + number // 12, number % 12 + 1
            dates = [f"{year - 2}-{month:02}-01", f"{year}-{month:02}-20"]
            rows.writerow([f"US{number}", "Acme Valves", *dates, SENTENCE * 300])
    config = fitted(tmp_path / "my: patents #1.csv")
    columns = config.corpus.table.columns
    assert (columns.abstract, columns.date) == ("Claim", "Granted on")
    assert (config.years.last, config.years.step, config.corpus.name) == (2013, 1, "my-patents-1")


@pytest.mark.parametrize(("name", "cause"), [("a.txt", "gives no year"), ("1990.txt", "10 words")])
def test_a_corpus_that_cannot_give_a_series_is_refused_with_the_cause(tmp_path, name, cause):
    (tmp_path / name).write_text(SENTENCE)
    with pytest.raises(UserError, match=cause):
        fitted(tmp_path)


@pytest.mark.parametrize("name", ["", "mistyped"], ids=["an empty folder", "a wrong path"])
def test_a_corpus_that_is_not_there_is_not_taken_for_arxivs(tmp_path, name):
    with pytest.raises(UserError, match=r"nothing is at .*\. Give the path of your corpus"):
        fitted(tmp_path / name)


def test_a_config_that_is_there_is_not_overwritten(tmp_path):
    (tmp_path / "config.yaml").write_text("seed: 7")
    command = [sys.executable, "-m", "annualbert", "init", tmp_path, "--corpus", "speeches"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "is there already" in done.stderr and (tmp_path / "config.yaml").read_text() == "seed: 7"


def test_a_stray_late_date_is_left_out_and_changes_no_step(tmp_path):
    for year in range(1990, 2000):
        (tmp_path / f"{year}.txt").write_text(SENTENCE * 3000)
    (tmp_path / "2077.txt").write_text(SENTENCE)
    text, years = fitted_config(str(tmp_path))
    assert (years.last, years.step) == (1999, 1) and "the 10 words after it are left out" in text


def test_the_text_wins_over_its_summary_and_its_date_over_a_counter_or_a_download(tmp_path):
    lines = ["n,summary,transcript,delivered,scraped"]
    lines += [f"{2000 + n},A talk.,{SENTENCE * 900},{1990 + n}-12-01,2024-03-01" for n in range(9)]
    (tmp_path / "talks.csv").write_text("\n".join(lines))
    columns = fitted(tmp_path / "talks.csv").corpus.table.columns
    assert (columns.abstract, columns.date) == ("transcript", "delivered")
