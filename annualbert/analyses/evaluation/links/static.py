"""Table 3: link prediction by cross-validation on the whole graph."""

from annualbert.analyses.encoders.baselines import ask_for_baselines, series_models
from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.analyses.evaluation.links import costs
from annualbert.analyses.evaluation.links.analyses import PACKAGE
from annualbert.analyses.evaluation.links.feature_sets import feature_sets, for_cosines
from annualbert.analyses.evaluation.links.graph import Graph, shortfalls

LOCAL = TaskType("local-predictors", f"{PACKAGE}.regression:score_local", Machine.CPU)
PAGERANK = TaskType("pagerank", f"{PACKAGE}.regression:score_pagerank", Machine.CPU, version=2)
GRAPHSAGE = TaskType("graphsage", f"{PACKAGE}.learning:score_fold", Machine.GPU, version=3)
COSINE = TaskType("cosine", f"{PACKAGE}.regression:score_cosine", Machine.CPU)
GRAPHSAGE_COLUMNS = ("features", "encoder", "fold", "metric", "value")


def topological(context: AnalysisContext) -> Tables:
    graph, pagerank = Graph(context), context.config.evaluation.links.pagerank
    links = graph.count("links")
    families = [
        (LOCAL, {}, costs.local_minutes(links)),
        (PAGERANK, {"settings": pagerank}, costs.pagerank_minutes(links, pagerank)),
    ]
    asked = []
    for task_type, more, minutes in families:
        for fold in graph.folds:
            label, arguments = f"{task_type.name}, fold {fold.number}", {"fold": fold, **more}
            task = CachedTask(task_type, label, arguments, minutes, costs.memory_mb(links))
            asked.append((fold.number, context.ask(task)))
    rows = [
        (method, fold, metric, value)
        for fold, result in asked
        for method, scores in result.value["scores"].items()
        for metric, value in scores.items()
    ]
    notes = shortfalls(result.value for _, result in asked) if asked else [graph.too_small]
    tested = {method: r.value["links"] for _, r in asked for method in r.value["scores"]}
    table = Rows(("method", "fold", "metric", "value"), rows)
    tables = {"links_topological": table, "links_accounting": graph.accounting}
    return Tables(tables, [*graph.notes, *notes], {"tested": tested})


def graphsage(context: AnalysisContext) -> Tables:
    baselines = ask_for_baselines(context, context.config.evaluation.baselines)
    graph, settings = Graph(context), context.config.evaluation.links.graphsage
    if not (folds := graph.folds):
        return Tables({"links_graphsage": Rows(GRAPHSAGE_COLUMNS, [])}, [graph.too_small])
    sets, notes = feature_sets(context, graph, series_models(context.config).values(), baselines)
    minutes = costs.graphsage_minutes(graph.count("links"), settings)
    memory_mb = costs.memory_mb(graph.count("links"), graph.count("papers"))
    asked = []
    for each in sets:
        for fold in folds:
            label = f"GraphSAGE on {each.label}, fold {fold.number}"
            arguments = {"fold": fold, "features": each.through(), "settings": settings}
            task = CachedTask(GRAPHSAGE, label, arguments, minutes, memory_mb)
            asked.append((each, fold.number, context.ask(task)))
    cosines = []
    for each in for_cosines(graph, sets):
        label = f"the cosine of {each.label}"
        on_folds = {"folds": folds, "features": each.through()}
        minutes = len(folds) * costs.scoring_minutes(graph.count("links"))
        cosines.append((each, context.ask(CachedTask(COSINE, label, on_folds, minutes, memory_mb))))
    outcomes = [(each, fold, result.value) for each, fold, result in asked]
    outcomes += [(each, *fold) for each, own in cosines for fold in enumerate(own.value, start=1)]
    rows = [
        (kind, each.encoder, fold, metric, value)
        for each, fold, outcome in outcomes
        for kind, scores in outcome["scores"].items()
        for metric, value in scores.items()
    ]
    notes += shortfalls(outcome for *_, outcome in outcomes)
    return Tables({"links_graphsage": Rows(GRAPHSAGE_COLUMNS, rows)}, notes)
