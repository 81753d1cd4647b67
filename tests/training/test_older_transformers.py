"""Our folders under transformers 4.44, which ties the output bias and reads merges differently."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer

from annualbert.analyses.encoders.stock_classifier import new_classifier, save_classifier
from annualbert.analyses.mining.weights import interpolate
from annualbert.scilit.subwords import train_bpe
from annualbert.training import stock
from annualbert.training.job import Recipe
from annualbert.training.model import MaskedLM
from annualbert.vocabulary.tokenizer import build_tokenizer, write_tokenizer
from tests.tiny import WORDS, tiny_model
from tests.training.toy import RECIPE

OLDER = ["transformers==4.44.2", "tokenizers==0.19.1", "huggingface_hub==0.24.7"]
TEXT = "We study the [MASK] of 25 naïve α-quarks, #version [EQU]."
ANSWER = """
import json, sys, transformers

answers = {"version": transformers.__version__}
for folder in sys.argv[2:]:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        inputs = tokenizer(sys.argv[1], return_tensors="pt")
        (head,) = transformers.AutoConfig.from_pretrained(folder).architectures
        logits = getattr(transformers, head).from_pretrained(folder)(**inputs).logits
        answers[folder] = {"ids": inputs["input_ids"].tolist(), "logits": logits.tolist()}
    except Exception as error:
        answers[folder] = {"ids": repr(error), "logits": []}
print(json.dumps(answers))
"""
FOLDERS = ["year", "mixed", "scilitbert", "finder"]


def written(tokenizer, folder):
    torch.manual_seed(0)
    recipe = Recipe(**RECIPE | {"max_length": 64})
    model = MaskedLM(recipe, tokenizer.get_vocab_size())
    torch.nn.init.normal_(model.word_bias)
    write_tokenizer(tokenizer, folder.with_suffix(".tokenizer"))
    stock.write_model(model, recipe, folder.with_suffix(".tokenizer"), folder)
    return folder


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    root = tmp_path_factory.mktemp("older")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target"]
    done = subprocess.run([*pip, root / "packages", *OLDER], capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"needs a package index: {done.stderr.splitlines()[-1]}")

    written(build_tokenizer(WORDS), root / "year")
    ends = [tiny_model(root / f"end-{seed}", seed=seed, bias=1) for seed in (0, 1)]
    interpolate(*ends, 0.5, root / "mixed")
    scilitbert = written(train_bpe([TEXT] * 2, 400), root / "scilitbert")
    save_classifier(new_classifier(scilitbert, "ab"), scilitbert, 64, root / "finder")

    command = [sys.executable, "-c", ANSWER, TEXT, *FOLDERS]
    older, pinned = (
        json.loads(subprocess.check_output(command, cwd=root, env=os.environ | more))
        for more in ({"PYTHONPATH": str(root / "packages")}, {})
    )
    assert older["version"] == "4.44.2" != pinned["version"]
    return older, pinned


@pytest.mark.full
@pytest.mark.parametrize("folder", FOLDERS)
def test_token_ids_and_logits_are_the_same_under_transformers_4_44(answers, folder):
    older, pinned = (each[folder] for each in answers)
    assert older["ids"] == pinned["ids"] and pinned["logits"]
    np.testing.assert_allclose(older["logits"], pinned["logits"], atol=1e-4)


def test_a_saved_tokenizer_has_the_older_form_and_is_the_one_that_was_trained(tmp_path):
    trained = train_bpe([TEXT] * 2, 400)
    file = written(trained, tmp_path / "model") / "tokenizer.json"
    assert {type(merge) for merge in json.loads(file.read_bytes())["model"]["merges"]} == {str}
    assert Tokenizer.from_file(str(file)).to_str() == trained.to_str()
    # This is the file that ScilitBERT's fingerprint covers.
    assert (tmp_path / "model.tokenizer/tokenizer.json").read_bytes() == trained.to_str().encode()
