import numpy as np
import pytest
import torch
from transformers import AutoModel

from annualbert.analyses.encoders import loading
from annualbert.analyses.encoders.stock_classifier import features_and_logits, frozen_classifier
from tests.pretrained import KINDS, TEXT, continuing, tiny_start


@pytest.mark.parametrize("kind", [*KINDS, "xlm-roberta"])
def test_the_last_layer_reads_the_mean_of_the_text_whatever_the_seed(tmp_path, kind):
    spec = continuing(tmp_path, tiny_start(tmp_path / "source", kind))
    folder, texts = spec.job.start.folder(spec.store), TEXT.replace(",", ".").split(".")[:-1]
    tokenizer, encoder = loading.load_tokenizer(folder), AutoModel.from_pretrained(folder)
    first, second = (
        features_and_logits(tokenizer, frozen_classifier(folder, "ab"), texts)[0] for _ in range(2)
    )
    np.testing.assert_allclose(first, second, atol=1e-6)
    for text, found in zip(texts, first, strict=True):
        with torch.no_grad():
            mean = encoder(**tokenizer(text, return_tensors="pt")).last_hidden_state.mean(1)
            if kind == "modernbert":  # whose own head comes after the mean
                mean = frozen_classifier(folder, "ab").head(mean)
        assert np.corrcoef(found, mean[0])[0, 1] > 0.99
