"""Fig. 8: one year's model beside averages of the years around it."""

from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.mining import probes
from annualbert.config.schema import Config

MIX = TaskType("mix", f"{__name__}:write_mix", Machine.CPU)
PROBES = ("major", "sub", "cross_field")


def pairs_around(config: Config) -> list[tuple[int, int]]:
    """Nearest first."""
    year, years = config.mining.interpolation_year, config.years.modelled
    if year is None or year not in years:
        return []
    return [(2 * year - late, late) for late in years if late > year and 2 * year - late in years]


def compare_mixes(context: AnalysisContext) -> Tables:
    year, pairs = context.config.mining.interpolation_year, pairs_around(context.config)
    assert year is not None
    recipes: dict[str, tuple[int, int, int | None]] = {
        f"Mix({a}, {b})": (a, b, None) for a, b in pairs
    }
    recipes[f"Mix(random, {pairs[-1][1]})"] = (*pairs[-1], context.config.seed)
    mixes = {
        name: context.ask(
            CachedTask(
                MIX,
                name,
                {"first": context.model(a), "second": context.model(b), "noise_seed": seed},
                0.2,
            )
        )
        for name, (a, b, seed) in recipes.items()
    }
    pools, real = probes.usable_pools(context)[0], f"M_{year}"
    models = {real: context.model(year)} | {name: mix.source() for name, mix in mixes.items()}
    vectors = {
        name: probes.ask_for_vectors(context, name, model, year, pools[year])
        for name, model in (models if year in pools else {}).items()
    }
    forests = {
        (probe, name): probes.ask_for_forests(
            context, probe, f"{name} on {year}", each, pools[year]
        )
        for probe in probes.probes_of(context, PROBES)
        for name, each in vectors.items()
    }
    rows = []
    for (probe, name), result in forests.items():
        if len(scores := probes.scores_by_run(result)):
            p_value = None if name == real else _p_value(result, forests[probe, real])
            spread = float(scores.std(ddof=1)) if len(scores) > 1 else None
            rows.append((probe, name, float(scores.mean()), spread, p_value))
    return Tables(
        {
            "interpolation": Rows(("probe", "model", "f1", "sd", "p_value"), rows),
            "interpolation_raw": Rows(
                ("probe", "model", "run", "metric", "value"), list(probes.raw_scores(forests))
            ),
        },
        [] if rows else [f"Too few {context.terms.samples} of {year} have categories that differ."],
        {"year": year},
    )


def _p_value(forests: Result, reference: Result) -> float:
    """The paper's test takes the runs as independent, so a z-test must agree with it."""
    from scipy.stats import mannwhitneyu, norm

    ours, theirs = map(probes.scores_by_run, (forests, reference))
    error = probes.standard_error(forests, reference)
    by_papers = 2 * norm.sf(abs(ours.mean() - theirs.mean()) / error) if error else 0
    return float(max(mannwhitneyu(ours, theirs).pvalue, by_papers))


def write_mix(context: TaskContext, first: Source, second: Source, noise_seed: int | None) -> None:
    from annualbert.analyses.mining.weights import mix

    mix(first.path, second.path, 0.5, context.folder, noise_seed)
