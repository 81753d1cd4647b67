"""The report's title, and the few numbers under it."""

from collections.abc import Sequence
from typing import NamedTuple

from annualbert.report.facts import Facts
from annualbert.report.section import in_brief


class Front(NamedTuple):
    title: str
    subtitle: str
    numbers: dict[str, str]
    left_out: Sequence[str] = ()
    caveats: Sequence[str] = ()  # of any finding
    lookahead: str | None = None


def front_of(facts: Facts, has_series: bool) -> Front:
    if has_series:
        return _of_the_series(facts)
    if facts.config.inputs.scilit:
        return _of_scilitbert(facts)
    return Front("Baselines", "No model was pretrained in this run.", {})


def _of_the_series(facts: Facts) -> Front:
    config, corpus, years = facts.config, facts.prepared.corpus, facts.config.years.modelled
    papers, full = (sum(each[key] for each in corpus.values()) for key in ("papers", "full_text"))
    text = "titles and abstracts" + f", with the full text of {full:,} papers" * bool(full)
    terms, step = facts.terms, config.years.step
    text = text if terms.of_arxiv else f"the {terms.papers}"
    numbers = {
        "yearly models" if step == 1 else "models": f"{len(facts.chain)}"
        + f" of {len(years)}" * (len(facts.chain) < len(years)),
        terms.papers: f"{papers:,}",
        "tokens": in_brief(sum(each["tokens"] for each in facts.tokens.values())),
        "words": f"{facts.prepared.vocabularies[years[-1]]['known']:,}",
    }
    for year, model in list(facts.chain.items())[-1:]:
        if model["heldout_loss"] is not None:
            numbers[f"held-out loss of M_{year}"] = f"{model['heldout_loss']:.2f}"
    span = " to ".join(map(str, dict.fromkeys([years[0], years[-1]])))
    often = "a year" if step == 1 else f"every {step} years"
    shape, start = config.model, facts.prepared.start
    kind = f"{_size(shape.layers, shape.hidden)}, on blocks of {shape.max_length} whole words from"
    if start:
        kind = f"{start.title}, whose cutoff is {start.cutoff}, continued on"
    title = f"One model {often}: {config.corpus.name}, {span}"
    return Front(
        title, f"{kind} {text}.", numbers, lookahead=start.lookahead(years) if start else None
    )


def _of_scilitbert(facts: Facts) -> Front:
    model, numbers = facts.config.scilit.model, {}
    if cleaning := facts.found("cleaning"):
        numbers["abstracts"] = f"{sum(cleaning.about['years'].values()):,}"
    if pretraining := facts.found("pretraining"):
        numbers["tokens"] = in_brief(pretraining.about["tokens"])
    for task in ("journals", "topics"):
        if (found := facts.found(task)) and "labels" in found.about:
            numbers[task] = f"{found.about['labels']:,}"
    subtitle = f"{_size(model.layers, model.hidden)}, with subwords of its own."
    return Front("ScilitBERT on journal abstracts", subtitle, numbers)


def _size(layers: int, hidden: int) -> str:
    return f"RoBERTa with {layers} layer{'s' * (layers > 1)} of width {hidden}"
