"""Fig. 4: GraphSAGE is trained on the graph of t0, and predicts the links of each later year."""

from annualbert.analyses.encoders.baselines import ask_for_baselines
from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.evaluation.links import costs
from annualbert.analyses.evaluation.links.analyses import PACKAGE, models_at_t0
from annualbert.analyses.evaluation.links.feature_sets import FeatureSet, feature_sets, for_cosines
from annualbert.analyses.evaluation.links.graph import FEWEST_LINKS, Graph, LaterYear, shortfalls
from annualbert.analyses.evaluation.links.parts import LINKS, YEARS
from annualbert.config.schema import Config

TRAINING = TaskType("graphsage-t0", f"{PACKAGE}.learning:train_at_t0", Machine.GPU, version=3)
SCORING = TaskType("graphsage-later", f"{PACKAGE}.learning:score_year", Machine.GPU, version=3)
COSINE = TaskType("cosine-later", f"{PACKAGE}.regression:score_cosine_later", Machine.CPU)
AGE = TaskType("age", f"{PACKAGE}.regression:score_age", Machine.CPU, version=2)
WEIGHTS = "weights.safetensors"
COLUMNS = ("features", "encoder", "negatives", "year", "metric", "value")


def temporal(context: AnalysisContext) -> Tables:
    empty = {"links_temporal": Rows(COLUMNS, [])}
    config, t0 = context.config, context.config.evaluation.links.temporal.t0
    assert t0 is not None
    baselines, graph = ask_for_baselines(context, config.evaluation.baselines), Graph(context)
    about = {"t0": t0, "links": graph.count("links", t0), "papers": graph.count("papers", t0)}
    if about["links"] < (needed := 5 * FEWEST_LINKS):
        note = f"The graph of {t0} has {about['links']:,} links, and training needs {needed}."
        return Tables(empty, [f"{note} Set a later `evaluation.links.temporal.t0`."], about)
    years, notes = _later_years(config, graph, t0)
    if not years:
        return Tables(empty, notes, about)
    sets, left_out = feature_sets(context, graph, models_at_t0(config), baselines, t0, max(years))
    outcomes = [
        (encoder, protocol, year, outcome)
        for encoder, year, result in _ask(context, graph, t0, sets, years)
        for protocol, outcome in result.value.items()
    ]
    rows = [
        (kind, encoder, protocol, year, metric, value)
        for encoder, protocol, year, outcome in outcomes
        for kind, scores in outcome["scores"].items()
        for metric, value in scores.items()
    ]
    notes += left_out + shortfalls(outcome for *_, outcome in outcomes)
    if others := [each.encoder for each in sets if each.encoder and each.encoder in baselines]:
        notes.append(f"{', '.join(others)} may have been trained on text from after {t0}.")
    if config.vocabulary_through > t0 and models_at_t0(config):
        notes.append(f"The series' word list is counted through {config.vocabulary_through}.")
    return Tables({"links_temporal": Rows(COLUMNS, rows)}, notes, about)


def _later_years(config: Config, graph: Graph, t0: int) -> tuple[dict[int, LaterYear], list[str]]:
    settings = config.evaluation.links
    years, too_few = {}, []
    for year in range(t0 + 1, min(t0 + settings.temporal.horizon, config.years.last) + 1):
        if graph.parts.get(year, {}).get("links", 0) < FEWEST_LINKS:
            too_few.append(str(year))
            continue
        years[year] = LaterYear(
            t0=t0,
            graph=graph.files(LINKS, t0),
            links=graph.file(LINKS, year),
            years=graph.files(YEARS, year),
            test_links=settings.test_links,
            seed=config.seed,
        )
    notes = [f"Left out, with under {FEWEST_LINKS} links: {', '.join(too_few)}."] if too_few else []
    if t0 + settings.temporal.horizon > config.years.last:
        notes.append(f"The horizon ends with the corpus, in {config.years.last}.")
    return years, notes


def _ask(
    context: AnalysisContext,
    graph: Graph,
    t0: int,
    sets: list[FeatureSet],
    years: dict[int, LaterYear],
) -> list[tuple[str | None, int, Result]]:
    settings, links = context.config.evaluation.links.graphsage, graph.count("links")
    memory_mb, minutes = costs.memory_mb(links, graph.count("papers")), costs.scoring_minutes(links)
    known = {"links": graph.files(LINKS, t0), "settings": settings, "seed": context.config.seed}
    training_minutes = costs.graphsage_minutes(graph.count("links", t0), settings)
    trained = []
    for each in sets:
        label, arguments = f"GraphSAGE on {each.label}", {**known, "features": each.through(t0)}
        task = CachedTask(TRAINING, f"{label}, {t0}", arguments, training_minutes, memory_mb)
        trained.append((each, label, context.ask(task)))
    asked: list[tuple[str | None, int, Result]] = []
    for year, later in years.items():
        task = CachedTask(AGE, f"age alone, {year}", {"year": later}, 0.1, memory_mb)
        asked.append((None, year, context.ask(task)))
    for each in for_cosines(graph, sets):
        for year, later in years.items():
            label = f"the cosine of {each.label}, {year}"
            task = CachedTask(
                COSINE, label, {"year": later, "features": each.through(year)}, minutes, memory_mb
            )
            asked.append((each.encoder, year, context.ask(task)))
    for each, label, result in trained:
        for year, later in years.items() if result.value else ():
            arguments = {"year": later, "features": each.through(year), "settings": settings}
            arguments["weights"] = result.source(WEIGHTS)
            task = CachedTask(SCORING, f"{label}, {year}", arguments, minutes, memory_mb)
            asked.append((each.encoder, year, context.ask(task)))
    return asked
