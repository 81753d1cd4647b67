from pathlib import Path

import pytest
import yaml

from annualbert.config.inputs import input_files
from annualbert.config.loading import load_config, parse_config
from annualbert.config.schema import Config
from annualbert.errors import UserError

CHECKOUT = Path(__file__).parents[2]


def keys(values, prefix=""):
    for key, value in values.items():
        yield from keys(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]


def test_config_yaml_explains_every_setting_at_its_default():
    text = (CHECKOUT / "config.yaml").read_text()
    assert load_config([CHECKOUT / "config.yaml"]) == Config()
    assert list(keys(yaml.safe_load(text))) == list(keys(Config().model_dump()))
    assert not [line for line in text.splitlines() if ": " in line and "#" not in line]


def test_the_defaults_are_the_papers_sizes_and_its_preset_fixes_the_vocabulary():
    config = Config()
    assert (config.model.layers, config.model.hidden, config.model.max_length) == (12, 768, 512)
    assert (config.vocab.min_count, config.vocabulary_through) == (50, 2008)
    paper = load_config([CHECKOUT / "workflow/presets/paper.yaml"])
    assert (paper.vocabulary_through, paper.fulltext.route) == (2020, "latexml")
    assert paper.model == config.model


def test_an_earlier_base_year_brings_no_lookahead():
    assert parse_config({"years": {"base": 1995, "last": 2003}}).vocabulary_through == 1995


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vocab:\n  min_cuont: 5", "line 2: there is no setting `vocab.min_cuont`. Did you mean"),
        ("vocab: {mincount: 5}", "Did you mean `vocab.min_count`?"),
        ("frozen_thru: 2020", "Did you mean `frozen_through`?"),
        ("min_count: 5", "Did you mean `vocab.min_count`?"),
        ("training: {learning_rate: 1}", ".learning_rate`?"),
        ("seed: 0\nmodel: {layers: many}", "line 2: `model.layers` is 'many'"),
        ("model: {hidden: 100}", "hidden (100) must be a multiple of heads (12)"),
        ("years: {last: 2001}", "last (2001) comes before base (2008)"),
        ("years: {fold: [2020]}", "only 2008 to 2019 have a next year"),
        ("years: 2020", "it is a section"),
        ("corpus: {name: ../x}", "`corpus.name`"),
        ("- a list", "must hold `key: value` settings"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(UserError) as error:
        load_config([CHECKOUT / "config.yaml", tmp_path / "mine.yaml"])
    assert message in str(error.value) and "mine.yaml" in str(error.value)


def test_a_config_as_people_save_it_reads_the_same(tmp_path):
    text = "\ufefftraining:\r\n  later: {learning_rate: 3e-4}\r\nyears: {last: '2019'}\r\n"
    (tmp_path / "mine.yaml").write_bytes(text.encode())
    config = load_config([tmp_path / "mine.yaml"])
    assert (config.training.later.learning_rate, config.years.last) == (0.0003, 2019)


def test_an_input_is_a_path_a_folder_a_glob_or_a_list(tmp_path):
    files = [tmp_path / name for name in ("a [1].json", "b.json")]
    for file in [*files, tmp_path / ".DS_Store"]:
        file.touch()
    for patterns in ([tmp_path], [tmp_path / "*.json"], files, [*files, tmp_path]):
        assert input_files("metadata", [str(pattern) for pattern in patterns]) == files


def test_a_missing_input_says_what_it_is_and_where_to_get_it(tmp_path):
    with pytest.raises(UserError, match=r"snapshot\.json.*metadata snapshot.*kaggle\.com"):
        input_files("metadata", [str(tmp_path / "arxiv-metadata-oai-snapshot.json")])


def test_a_missing_corpus_of_ones_own_is_not_taken_for_arxivs(tmp_path):
    with pytest.raises(UserError, match=r"speeches\. Give the path of your corpus") as error:
        input_files("metadata", [str(tmp_path / "speeches")])
    assert "arXiv" not in str(error.value)
