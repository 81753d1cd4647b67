"""Fig. 5: the probabilities of words at a [MASK], year by year and in other models."""

from collections import defaultdict

from annualbert.analyses.encoders.baselines import ask_for_baselines, fetched_baselines
from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.analyses.mining import fields
from annualbert.analyses.mining.samples import periods_of
from annualbert.analyses.mining.words import trends
from annualbert.analyses.mining.words.history import History
from annualbert.config.mining import ON_ARXIV
from annualbert.storage.layout import ONE_TIME, RESULTS

FILLING = TaskType("filling", f"{__package__}.filling:fill_sentences", Machine.CPU, version=2)
COUNTING = TaskType("phrase", f"{__package__}.usage:count_phrase", Machine.CPU)
COLUMNS = (
    *("sentence", "model", "year", "word", "followed", "status", "probability", "low", "high"),
    *("rank", "count", "entry_year", "unknown_words"),
)


def follow(context: AnalysisContext) -> Tables:
    config, history = context.config, History(RESULTS)
    if not (sentences := config.mining.sentences or [ON_ARXIV] * context.terms.of_arxiv):
        note = "No sentence was asked. Write your own, with one [MASK], in `mining.sentences`."
        return Tables({"sentences": Rows(COLUMNS, [])}, [note])
    fetched = ask_for_baselines(context, config.evaluation.baselines)
    pretrained = fetched_baselines(fetched)
    headless = [name for name in pretrained.encoders if not fetched[name].value["fills_masks"]]
    years = {f"M_{year}": year for year in config.years.modelled}
    own = [(name, context.replicates(year), year) for name, year in years.items()]
    if through := config.one_time_through:
        own.append((f"M_{ONE_TIME}", [context.model(ONE_TIME)], through))
    readers = [
        {"name": name, "folders": folders, "through": through, "yearly": name in years}
        for name, folders, through in own
    ] + [
        {"name": n, "folders": [each]}
        for n, each in pretrained.encoders.items()
        if n not in headless
    ]
    arguments = {
        "readers": readers,
        "sentences": sentences,
        "top": config.mining.top_words,
        # Words that a model has a row for before their year, under `vocab.through`.
        "early": {
            word: year
            for word, year in history.entry_years.items()
            if config.years.modelled[0] < year <= config.vocabulary_through
        },
    }
    found = context.ask(CachedTask(FILLING, "words at a [MASK]", arguments)).value

    of_corpus = {"corpus": context.corpus, "periods": periods_of(context)}
    phrases = {
        word: context.ask(CachedTask(COUNTING, f"uses of “{word}”", {**of_corpus, "phrase": word}))
        for word in {
            row["word"].lower() for row in found["rows"] if row["model"] in years and row["logs"]
        }
        if word not in history.entry_years
    }
    lines = defaultdict(list)  # a word's rows in the yearly models, or in one other model
    for row in found["rows"]:
        year, spelling = years.get(row["model"]), row["word"].lower()
        count = history.count(spelling, year) if year else None
        if year and spelling in phrases:
            count = phrases[spelling].value[str(year)]
        row |= {"year": year, "count": count, "entry_year": history.entry_years.get(spelling)}
        lines[row["sentence"], row["word"], None if year else row["model"]].append(row)
    for line in lines.values():
        estimates = trends.line([row["logs"] for row in line], [row["count"] for row in line])
        for row, (value, low, high) in zip(line, estimates, strict=True):
            row |= {"probability": value, "low": low, "high": high}
    rows = [[row[column] for column in COLUMNS] for row in found["rows"]]
    notes = [
        *pretrained.notes,
        *(
            f"{name} is left out: it was saved without the layer that predicts words."
            for name in headless
        ),
        *found["notes"],
        *fields.cautions(
            fields.breaks(context), "which moves probabilities as a change in usage would"
        ),
    ]
    return Tables({"sentences": Rows(COLUMNS, rows)}, notes)
