"""The loss of each model while it trained, and afterwards on held-out papers."""

from collections.abc import Iterable
from typing import Any

from pandas import DataFrame

from annualbert.chain.quality import rival_of, weak_models
from annualbert.report.claims import compared, over
from annualbert.report.drawing import COLOURS, chart
from annualbert.report.facts import Facts
from annualbert.report.section import Caption, Figure, Section, Table
from annualbert.storage.layout import ONE_TIME
from annualbert.training.job import Job
from annualbert.training.ngrams import ngram_losses
from annualbert.training.provenance import job_of

CHAIN = Caption(
    "training-loss",
    "Training loss along the chain.",
    "The colour changes with each year. Each brings new text and words, and starts its "
    "learning rate again.",
)
HELDOUT = Caption(
    "heldout-loss",
    "Loss at [MASK] on each model's own held-out text.",
    "Lower is better, but each point has its own text and words.",
)
SHUFFLED = Caption(
    "training-loss-all",
    "Training loss of M_all.",
    "It reads all years shuffled together.",
)
RECORD = Caption(
    "training",
    "The training of each model.",
    "A model and its baselines are scored at the same masked positions. The fingerprint identifies "
    "the model's data and recipe; its provenance.json has the full record.",
)
COUNTED = {"bigram": "bigram_loss", "unigram": "unigram_loss"}


def training_section(facts: Facts) -> Section | None:
    if not facts.models:
        return None
    figures: list[Figure] = []
    if facts.chain:
        points, start = [], 0
        for year, model in facts.chain.items():
            points += [(f"M_{year}", start + step, loss) for step, loss in model["loss_curve"]]
            start += model["steps"]
        curve = DataFrame(points, columns=["model", "step", "loss"])
        with chart(figures, CHAIN, curve, "steps since the start", "loss (nats)") as axes:
            for index, (_, own) in enumerate(curve.groupby("model")):
                axes.plot(own["step"], own["loss"], c=COLOURS[index % 2], lw=1)
    if scored := [(y, m["heldout_loss"]) for y, m in facts.chain.items() if m["heldout_loss"]]:
        losses = DataFrame(scored, columns=["year", "loss"])
        with chart(figures, HELDOUT, losses, "model", "loss (nats)") as axes:
            axes.plot(losses["year"], losses["loss"], marker="o")
    if ONE_TIME in facts.models:
        curve = DataFrame(facts.models[ONE_TIME]["loss_curve"], columns=["step", "loss"])
        with chart(figures, SHUFFLED, curve, "step", "loss (nats)") as axes:
            axes.plot(curve["step"], curve["loss"], lw=1)

    rivals = {"starting model": "start_loss"} if facts.borrows_tokenizer else COUNTED
    header = ["model", "passes", "steps", "held-out loss", *rivals]
    header += ["tokens/s a device", "device", "fingerprint"]
    models = {name: _scored(name, facts) for name in facts.models}
    rows = [_row(name, model, rivals.values()) for name, model in models.items()]
    notes = []
    if changed := [f"M_{name}" for name in facts.models if _heldout_changed(name, facts)]:
        notes.append(
            f"The held-out text has changed since these were scored: {', '.join(changed)}."
        )
    return Section(
        "Training",
        "Each year starts from the weights of the year before. Held-out losses of different years "
        "are on different texts and word lists, so they do not rank the models.",
        figures,
        [Table(RECORD, header, rows, folded=True)],
        notes,
        quality=_quality(models),
    )


def _scored(name: str, facts: Facts) -> dict[str, Any]:
    """0.2.0 recorded no n-gram losses, so they are counted here if the positions are the same."""
    model = facts.models[name]
    if "bigram_loss" in model or _heldout_changed(name, facts):
        return model
    store = facts.store
    ngrams = ngram_losses(store.root, Job.load(store.job(name, model["fingerprint"])))
    return model | (
        {"bigram_loss": ngrams.bigram, "unigram_loss": ngrams.unigram} if ngrams else {}
    )


def _quality(models: dict[str, dict[str, Any]]) -> str:
    """M_all is left out, since its held-out text is that of the years again."""
    yearly = (model for name, model in models.items() if name != ONE_TIME)
    leads = [(r[1] - model["heldout_loss"], r[0]) for model in yearly if (r := rival_of(model))]
    if not leads:
        return "No model of the series was scored on held-out text."
    verdict = compared(leads[0][1], over(lead for lead, _ in leads), "nats")
    text = f"On its year's held-out text, over {len(leads)} year(s), the average model {verdict}."
    return f"{text} {weak_models(models) or ''}".strip()


def _heldout_changed(name: str, facts: Facts) -> bool:
    scored = [file["digest"] for file in facts.models[name]["job"]["heldout"]]
    return scored != [summary["heldout"]["digest"] for summary in facts.prepared.tokens[name]]


def _row(name: str, model: dict[str, Any], rivals: Iterable[str]) -> list[object]:
    return [
        f"M_{name}",
        model["recipe"]["epochs"],
        model["steps"],
        "none held out" if model["heldout_loss"] is None else f"{model['heldout_loss']:.3f}",
        *(f"{model[key]:.3f}" if model.get(key) else "" for key in rivals),
        round(job_of(model).tokens_seen / max(model["device_seconds"], 1e-3)),
        f"{model['devices']} × {model['device']}",
        model["fingerprint"][:12],
    ]
