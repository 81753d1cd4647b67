"""Small series with random weights: one as the workflow leaves it, and other people's."""

from tokenizers import ByteLevelBPETokenizer
from transformers import (
    BertForMaskedLM,
    BertTokenizer,
    RobertaTokenizer,
)

from annualbert.pipeline.vocabulary import _write_word_table
from annualbert.training.job import Job, Recipe
from annualbert.training.provenance import Result, write_provenance
from annualbert.vocabulary.reserved import FIRST_WORD
from tests.tiny import random_weights, tiny_model
from tests.training.toy import RECIPE

ENTERED = dict.fromkeys(["a", "graph", "network", "null", "study", "the", "we", ".", "="], 2008)
ENTERED |= {"alexnet": 2009, "resnet": 2011, "vgg": 2011}
YEARS = [2008, 2009, 2011]
SENTENCE = "We study a [MASK] network."


def uses(word, year):
    return 10 * (year >= ENTERED[word]) + len(word)


def own_series(results, through=2008):
    for year in YEARS:
        words = [word for word, entered in ENTERED.items() if entered <= max(year, through)]
        own_model(results / f"M_{year}", words, year, max(year, through))
    (results / "vocab").mkdir()
    counts = {year: [uses(word, year) for word in ENTERED] for year in YEARS}
    ids = range(FIRST_WORD, FIRST_WORD + len(ENTERED))
    _write_word_table(ENTERED, ids, counts, results / "vocab" / "words.parquet")
    return results


def own_model(folder, words, year, through):
    tiny_model(folder, words, seed=year)
    data = dict.fromkeys(["papers", "heldout", "full_text", "with_revision_date", "generated"], 0)
    data |= {"name": "toy", "first_year": year, "cutoff": year, "vocabulary_through": through}
    job = Job(
        name=str(year),
        recipe=Recipe(**RECIPE),
        tokenizer="",
        vocabulary="",
        vocabulary_size=FIRST_WORD + len(words),
        train=[],
        heldout=[],
        data=data,
    )
    write_provenance(folder, job, Result([1.0], None, None, None, "cpu", 1, 0))
    return folder


def wordpiece_model(folder, seed=0):
    words = "[PAD] [UNK] [CLS] [SEP] [MASK] we study a graph network . res ##net ##s"
    vocabulary = {word: index for index, word in enumerate(words.split())}
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return random_weights(folder, len(vocabulary), seed, BertForMaskedLM)


def byte_level_model(folder, seed=0):
    folder.mkdir(parents=True)
    trained = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    texts = ["We study a graph network.", "graph theory"] * 3
    trained.train_from_iterator(texts, special_tokens=specials, show_progress=False)
    trained.save_model(str(folder))
    tokenizer = RobertaTokenizer.from_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return random_weights(folder, len(tokenizer), seed)
