"""One year's classifier, on frozen features or fine-tuned, as a stock folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from sklearn.preprocessing import StandardScaler

from annualbert.analyses.encoders import loading, stock_classifier
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import Example
from annualbert.analyses.evaluation.tasks.finetuning import all_logits, fine_tune, set_up
from annualbert.analyses.evaluation.tasks.heads import StockClassifier
from annualbert.analyses.evaluation.walk_forward import linear
from annualbert.analyses.evaluation.walk_forward.rows import Row, Split, read_rows
from annualbert.analyses.evaluation.walk_forward.table import CLASSIFIER, FEATURES
from annualbert.config.evaluation import FineTuning
from annualbert.storage.files import write_json
from annualbert.storage.layout import CLASSIFIER_RECORD
from annualbert.training.launch import require_gpus
from annualbert.training.provenance import CARD

FORMAT = 1
Predictions = list[tuple[str, float]]


def write_features(context: TaskContext, encoder: Source, data: Source) -> None:
    require_gpus(context.gpus, context.runtime)
    model = stock_classifier.frozen_classifier(encoder.path, "ab").to(loading.best_device())
    tokenizer, texts = loading.load_tokenizer(encoder.path), [r.text for r in read_rows(data.path)]
    features, _ = stock_classifier.features_and_logits(tokenizer, model, texts)
    np.save(context.folder / FEATURES, features)


def on_frozen_features(
    context: TaskContext,
    encoder: Source,
    features: Source,
    data: Source,
    year: int,
    keep: dict[str, Any] | None,
) -> Predictions:
    rows, raw = read_rows(data.path), np.load(features.path).astype(float)
    split = Split.of(rows, year)
    scaler = StandardScaler().fit(raw[split.earlier])
    scale = scaler.scale_ * np.sqrt(raw.shape[1])
    scaled = (raw - scaler.mean_) / scale
    fitted = linear.fit(scaled, rows, split)
    if keep:
        weights = np.column_stack([fitted.coef_ / scale, fitted.intercept_])
        weights[:, -1] -= weights[:, :-1] @ scaler.mean_
        if len(weights) == 1:  # two labels have one row, for the second
            weights = np.vstack([-weights, weights]) / 2
        model = stock_classifier.frozen_classifier(encoder.path, fitted.classes_.tolist())
        layer = {"weight": torch.tensor(weights[:, :-1]), "bias": torch.tensor(weights[:, -1])}
        stock_classifier.last_layer(model).load_state_dict(layer)
        longest = loading.longest_input(loading.load_tokenizer(encoder.path))
        _save(model, encoder.path, longest, {"year": year, **keep}, context.folder)
    return linear.predictions(fitted, scaled, split)


def fine_tuned(
    context: TaskContext,
    encoder: Source,
    data: Source,
    year: int,
    keep: dict[str, Any] | None,
    settings: FineTuning,
    seed: int,
) -> Predictions:
    rows = read_rows(data.path)
    train, dev, test = (_examples(rows, places) for places in Split.of(rows, year))
    model = set_up(StockClassifier, context, encoder, train, settings, seed)
    fine_tune(model, train, dev, settings, seed, context)
    if keep:
        _save(model.encoder, encoder.path, model.max_length, {"year": year, **keep}, context.folder)
    chances = softmax(all_logits(model, test), axis=1) if test else ()
    return [(model.labels[own.argmax()], float(own.max())) for own in chances]


def _examples(rows: Sequence[Row], places: range) -> list[Example]:
    return [Example([rows[place].text], rows[place].label) for place in places]


def _save(model: Any, encoder: Path, longest: int, about: dict[str, Any], task: Path) -> None:
    folder, year = task / CLASSIFIER, about["year"]
    stock_classifier.save_classifier(model, encoder, longest, folder)
    write_json(folder / CLASSIFIER_RECORD, {"format": FORMAT, **about})
    paragraphs = [
        "---\nlibrary_name: transformers\npipeline_tag: text-classification\n"
        "tags: [annualbert]\n---",
        f"# A classifier for texts of {year}",
        f"It is M_{about['model']}, fitted to the labels dated before {year}.",
        *([f"**{about['lookahead']}**"] if about["lookahead"] else []),
        '```python\nfrom transformers import pipeline\n\nlabel = pipeline("text-classification", '
        '".", truncation=True)\nlabel("A text of your own.")\n```',
    ]
    (folder / CARD).write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
