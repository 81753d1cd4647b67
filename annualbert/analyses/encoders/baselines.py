"""The models under test, and the cached tasks that fetch them and embed texts with them."""

from pathlib import Path
from typing import NamedTuple

from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, Source, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Result
from annualbert.analyses.engine.inputs import signed
from annualbert.config.evaluation import OWN_YEAR, Baseline
from annualbert.config.schema import Config
from annualbert.config.values import Pooling
from annualbert.storage.layout import ONE_TIME

DOWNLOAD = TaskType("encoder", "annualbert.analyses.encoders.download:fetch_encoder", Machine.LOGIN)
VOCABULARY = TaskType(
    "vocabulary", "annualbert.analyses.encoders.download:fetch_vocabulary", Machine.LOGIN
)
EMBEDDING = TaskType("embedding", "annualbert.analyses.encoders.embedding:embed_file", Machine.GPU)
VECTORS = "vectors.npy"
ABSTRACTS_A_MINUTE = 20_000


class Baselines(NamedTuple):
    encoders: dict[str, Source]  # by the name that tables show
    missing: dict[str, str]  # with the reason
    commits: dict[str, str | None]  # on the Hub, where it was recorded

    @property
    def notes(self) -> list[str]:
        return [f"{name} is missing. {reason}" for name, reason in self.missing.items()]


def model_year(config: Config, year: int | None) -> int:
    """The last model that has read nothing after `year`, or else the first; the last for None."""
    years = config.years.modelled
    return max((own for own in years if year is None or own <= year), default=years[0])


def series_models(config: Config, year: int | None = None) -> dict[str, str]:
    """From each entry of `evaluation.models` that this series has to a year or `all`."""
    if not config.has_series:
        return {}
    names = {label: label.removeprefix("M_") for label in config.evaluation.models}
    if OWN_YEAR in names:
        names[OWN_YEAR] = str(model_year(config, year))
    return {
        label: name for label, name in names.items() if name != ONE_TIME or config.one_time_through
    }


def local_files(baselines: list[Baseline]) -> list[Path]:
    """The files of the baselines that are local folders, so that an edit is noticed."""
    roots = [(Path(each.model).expanduser(), each.subfolder) for each in baselines]
    folders = [folder for root, sub in roots for folder in dict.fromkeys([root, root / sub])]
    return [file for folder in folders for file in sorted(folder.glob("[!.]*")) if file.is_file()]


def fetching(baseline: Baseline, task_type: TaskType = DOWNLOAD) -> CachedTask:
    # The name is not an argument, so renaming a baseline reruns nothing.
    where = baseline.model_dump(exclude={"name"})
    return CachedTask(task_type, baseline.name, {**where, "files": signed(local_files([baseline]))})


def ask_for_baselines(context: AnalysisContext, baselines: list[Baseline]) -> dict[str, Result]:
    return {baseline.name: context.ask(fetching(baseline)) for baseline in baselines}


def ask_for_vocabularies(context: AnalysisContext, models: list[Baseline]) -> dict[str, Result]:
    return {each.name: context.ask(fetching(each, VOCABULARY)) for each in models}


def fetched_baselines(fetched: dict[str, Result]) -> Baselines:
    missing = {name: reason for name, result in fetched.items() if (reason := result.missing)}
    had = {name: result for name, result in fetched.items() if name not in missing}
    commits = {name: (result.value or {}).get("commit") for name, result in had.items()}
    return Baselines({name: result.source() for name, result in had.items()}, missing, commits)


def embedding(
    label: str, encoder: Source, texts: Source, count: int, pooling: Pooling, baseline: bool = False
) -> CachedTask:
    """`texts` has a JSON string a line. VECTORS gets each one's vector, in half precision."""
    arguments: dict[str, object] = {"encoder": encoder, "texts": texts}
    if pooling != "cls":  # so that stored [CLS] vectors keep their keys
        arguments["pooling"] = pooling
    if baseline:
        arguments["baseline"] = True
    return CachedTask(EMBEDDING, label, arguments, minutes=0.02 + count / ABSTRACTS_A_MINUTE)
