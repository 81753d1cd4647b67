"""From the CPU stages' manifests to one training job a model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from annualbert.config.schema import Config
from annualbert.corpus.terms import Terms
from annualbert.storage import layout
from annualbert.storage.files import digest, read_versioned
from annualbert.storage.manifests import by_year, read_manifest
from annualbert.storage.series_record import Pin
from annualbert.storage.store import Store
from annualbert.training import defaults
from annualbert.training.job import FAST, PAPER, RECIPE_VERSION, Job, Recipe, TokenFile
from annualbert.training.start import Start


@dataclass(frozen=True)
class Prepared:
    """What the CPU stages have made."""

    dump: str
    corpus: dict[int, dict[str, Any]]
    counts: dict[int, dict[str, Any]]
    vocabularies: dict[int, dict[str, Any]]
    tokens: dict[str, list[dict[str, Any]]]  # of the models to plan for
    token_entries: list[str]  # of all models, made or not
    frozen_differing: dict[int, int]  # for every frozen year, the papers that differ in the dump
    start: Start | None = None

    @classmethod
    def load(cls, store: Store, models: Iterable[str]) -> Self:
        corpus, vocabulary = read_manifest("corpus"), read_manifest("vocabulary")
        entries = {model: list(own.values()) for model, own in vocabulary["tokens"].items()}

        def read(entry: str) -> dict[str, Any]:
            return {"entry": entry, **read_versioned(store / entry / "tokens.json", 1)}

        return cls(
            dump=corpus["dump"],
            corpus=by_year(corpus["years"]),
            counts=by_year(corpus["counts"]),
            vocabularies=by_year(vocabulary["years"]),
            tokens={model: list(map(read, entries[model])) for model in models},
            token_entries=[entry for own in entries.values() for entry in own],
            frozen_differing=by_year(corpus["frozen_differing"]),
            start=Start(**start) if (start := vocabulary["start"]) else None,
        )

    def entries(self) -> list[str]:
        """The store entries of its shards, word counts, tokenizers and tokens."""
        parts = [*self.corpus.values(), *self.counts.values(), *self.vocabularies.values()]
        return sorted({*(part["entry"] for part in parts), *self.token_entries})


def make_jobs(
    config: Config, prepared: Prepared, frozen: Mapping[int, Pin], store: Store
) -> list[Job]:
    """The first chain in order, `M_all`, and then the same years of each other replicate."""

    def job(name: str, phase: str, parent: Job | None, replicate: int = 1) -> Job:
        after, cutoff = int(parent.name) if parent else 0, config.cutoff(name)
        vocabulary, summaries = prepared.vocabularies[cutoff], prepared.tokens[name]
        tokens = sum(summary["train"]["tokens"] for summary in summaries)
        before = parent.recipe if parent else None
        recipe = recipe_for(config, phase, tokens, before, replicate, prepared.start)
        current = Job(
            name=name,
            replicate=replicate,
            parent_name=parent.name if parent else None,
            parent=parent.fingerprint if parent else None,
            start=prepared.start,
            recipe=recipe,
            tokenizer=vocabulary["entry"],
            vocabulary=vocabulary["words"],
            vocabulary_size=vocabulary["size"],
            train=[_token_file(summary, "train") for summary in summaries],
            heldout=[_token_file(summary, "heldout") for summary in summaries],
            earlier=[*parent.earlier, *parent.train] if parent else [],
            data=_describe(config, prepared, after, cutoff),
        )
        # A frozen year keeps the model of an earlier trainer, but only today's can make a new one.
        for version in range(RECIPE_VERSION, 0, -1) if cutoff in frozen else []:
            kept = current.model_copy(
                update={"recipe": recipe.model_copy(update={"version": version})}
            )
            if store.has_model(name, kept.fingerprint):
                return kept
        return current

    jobs: list[Job] = []
    for replicate in config.chains:
        parent = None
        for name in prepared.tokens:
            if name != layout.ONE_TIME:
                jobs.append(parent := job(name, "later" if parent else "base", parent, replicate))
            elif replicate == 1:
                jobs.append(job(name, "one_time", None))
    return jobs


def with_replicates(names: Iterable[str], config: Config) -> list[str]:
    """These models of the first chain, and their years in the others."""
    first = list(names)
    years = [name for name in first if name != layout.ONE_TIME]
    return first + [layout.model_name(year, each) for each in config.chains[1:] for year in years]


def recipe_for(
    config: Config,
    phase: str,
    tokens: int,
    parent: Recipe | None = None,
    replicate: int = 1,
    start: Start | None = None,
) -> Recipe:
    """What the user set wins over `training.recipe`, and both over what suits the tokens."""
    training, names = config.training, set(Recipe.model_fields)
    given = training.model_dump(include=names, exclude_none=True)
    given |= getattr(training, phase).model_dump(include=names, exclude_none=True)
    if not parent:
        given["replay"] = 0
    given["seed"] = config.seed + replicate - 1
    if start:  # the `fast` recipe and the initialisation are for new weights
        shape = start.shape_under(config.model)
        suited = defaults.suited_to_continuing(shape, tokens, given.get("epochs"))
        given |= {"init": "roberta", "frequency_bias": False}
        return Recipe(**shape.model_dump(), **suited | PAPER | given)
    suited = defaults.suited(config.model, phase, tokens, given.get("epochs"))
    if parent:
        suited["init"] = parent.init
    bundle = FAST if training.recipe == "fast" else PAPER
    return Recipe(**config.model.model_dump(), **suited | bundle | given)


def _token_file(summary: dict[str, Any], part: str) -> TokenFile:
    return TokenFile(path=f"{summary['entry']}/{part}.bin", dtype=summary["dtype"], **summary[part])


def _revisions(summaries: list[dict[str, Any]], cutoff: int) -> dict[str, int]:
    revised = [(int(year), n) for each in summaries for year, n in each["revised"].items()]
    return {
        **{key: sum(each[key] for each in summaries) for key in ("papers", "undated")},
        "with_revision_date": sum(count for _, count in revised),
        "revised_later": sum(count for year, count in revised if year > cutoff),
    }


def _describe(config: Config, prepared: Prepared, after: int, cutoff: int) -> dict[str, Any]:
    own = {year: summary for year, summary in prepared.corpus.items() if after < year <= cutoff}
    counted_through = max(cutoff, config.vocabulary_through)
    counted = {
        year: summary for year, summary in prepared.corpus.items() if year <= counted_through
    }
    # A frozen year was not read from today's dump.
    frozen = cutoff in prepared.frozen_differing
    read_from = [each["entry"] for each in own.values()] if frozen else prepared.dump
    so_far = [summary for year, summary in prepared.corpus.items() if year <= cutoff]
    cut_at = [each["passage_words"] for each in so_far if each["rows"] > each["papers"]]
    return {
        "name": config.corpus.name,
        "terms": Terms.of(config.corpus.noun, so_far)._asdict(),
        "generated": config.corpus.generated,
        "defaults": defaults.VERSION,
        "first_year": min(own, default=cutoff),
        "cutoff": cutoff,
        "vocabulary_through": counted_through,
        **{key: sum(s[key] for s in own.values()) for key in ("rows", "heldout", "full_text")},
        **_revisions(list(own.values()), cutoff),
        "with_earlier_years": _revisions(so_far, cutoff),
        "moved_in": sum(
            s["papers"] - s["first_posted"].get(str(year), 0) for year, s in own.items()
        ),
        "corpus": {str(year): summary["entry"] for year, summary in own.items()},
        "trained_text": {str(year): summary["trained_text"] for year, summary in own.items()},
        # Two views of the inputs before our code touched them, to tell an edit from an upgrade.
        "records": digest([summary["source"] for summary in counted.values()]),
        "raw_files": digest([read_from, [each["kept_text"] for each in counted.values()]]),
        "settings": {
            "years.base": config.years.base,
            "years.step": config.years.step,
            "years.fold": sorted(year for year in config.years.fold if year < cutoff),
            "cutoff": cutoff,
            "corpus.heldout": sorted({each["heldout_share"] for each in counted.values()}),
            "corpus.passage_words": max(cut_at, default=None),
            "corpus.exclude_revised": any(each["revised_limit"] for each in counted.values()),
            "corpus.table": config.corpus.table.model_dump(exclude_defaults=True),
            "fulltext.route": config.fulltext.route if config.inputs.sources else None,
            **{f"vocab.{key}": value for key, value in config.vocab.model_dump().items()},
            "vocab.through": counted_through,
            "training.tokens_per_year": config.training.tokens_per_year,
        },
    }
