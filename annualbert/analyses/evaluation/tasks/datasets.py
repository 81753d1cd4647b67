"""The paper's ten tasks and the user's own: where each lies, and the cached task that reads it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from unicodedata import normalize

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Form, write_splits
from annualbert.config.inputs import files_in, matches, missing_input
from annualbert.config.schema import Config
from annualbert.errors import UserError

_LABELLED = f"{__package__}.labelled:read_labelled"
_CONLL = f"{__package__}.conll:read_conll"
_EXAM = f"{__package__}.conll:read_science_exam"
_BRAT = f"{__package__}.brat:read_brat"


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    form: Form
    year: int | None = None  # of its release, or the user's `year`
    reader: str = ""  # none for a task that is drawn from the corpus
    drawn: str = ""  # its name in `arxiv.py`
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def may_have_dates(self) -> bool:
        """Whether its test examples decide its year. Only a table has a place for dates."""
        return self.year is None and self.reader == _LABELLED


PAPER_TASKS = [
    Task("scierc_rel", "SciERC relations", "classification", 2018, _LABELLED),
    Task("acl_arc", "ACL-ARC", "classification", 2018, _LABELLED),
    Task("scicite", "SciCite", "classification", 2019, _LABELLED),
    Task("arxiv_major", "Major category", "classification", drawn="major"),
    Task("arxiv_sub", "Subcategory", "classification", drawn="sub"),
    Task("arxiv_cross_field", "Cross-field", "classification", drawn="cross_field"),
    Task("scierc_ner", "SciERC entities", "ner", 2018, _CONLL),
    Task("scienceexamcer", "ScienceExam entities", "ner", 2019, _EXAM),
    Task("scienceie", "ScienceIE entities", "ner", 2017, _BRAT),
    Task("arxiv_rel", "Same field (pairs)", "pairs", drawn="pairs"),
]
_SPLIT_WORDS = {"train": ("train",), "dev": ("dev", "valid"), "test": ("test",)}


@dataclass
class Located:
    tasks: list[Task] = field(default_factory=list)
    files: dict[str, dict[str, list[Path]]] = field(default_factory=dict)  # by task and split
    notes: list[str] = field(default_factory=list)


def locate(config: Config) -> Located:
    """Raises if something that the config names is not there."""
    found, chosen, folders = Located(), config.evaluation.tasks, []
    for pattern in config.inputs.benchmarks:
        if not (here := matches(pattern)):
            raise missing_input("benchmarks", pattern)
        folders += [folder for match in here for folder in (match, *sorted(match.glob("*/")))]
    for task in (task for task in PAPER_TASKS if chosen is None or task.name in chosen):
        folder = next((each for each in folders if each.name.casefold() == task.name), None)
        if task.reader and folder:
            found.files[task.name] = {split: _split_files(folder, split, task) for split in SPLITS}
        elif task.reader or not config.has_series:
            its_folder = f"a folder {task.name} in `inputs.benchmarks`"
            lack = its_folder if task.reader else "`inputs.metadata`"
            if chosen:
                raise UserError(
                    f"`evaluation.tasks`: {task.name} needs {lack}. See docs/guides/evaluation.md."
                )
            if task.reader:
                found.notes.append(f"{task.title} is left out: it needs {lack}.")
            continue
        found.tasks.append(task)
    for own in config.evaluation.own_tasks:
        files = {
            split: own_files("own_tasks", own.name, split, getattr(own, split)) for split in SPLITS
        }
        options = {"text": own.text, "label": own.label}
        options |= {"second_text": own.second_text} if own.kind == "pairs" else {}
        reader = _LABELLED
        if own.kind == "ner":
            options = {}
            reader = _BRAT if any(file.suffix == ".ann" for file in files["train"]) else _CONLL
        found.tasks.append(Task(own.name, own.name, own.kind, own.year, reader, options=options))
        found.files[own.name] = files
    return found


def _split_files(folder: Path, split: str, task: Task) -> list[Path]:
    entries = sorted(folder.glob("[!.]*"))
    named = [e for e in entries if any(word in e.name.casefold() for word in _SPLIT_WORDS[split])]
    if task.reader == _BRAT:
        # Each split is a folder or an archive, or all are in one archive.
        named = [each for each in named if each.is_dir()] or named
        archives = [each for each in entries if each.name.endswith((".gz", ".tgz", ".zip", ".tar"))]
        named = named or archives * (len(archives) == 1)
    if len(named) != 1:
        raise UserError(
            f"{folder} must hold one file whose name has `{split}` in it, and has "
            f"{', '.join(each.name for each in named) or 'none'}. See docs/guides/evaluation.md."
        )
    return sorted(files_in(named[0]))


def own_files(setting: str, task: str, key: str, pattern: str) -> list[Path]:
    if files := sorted(file for match in matches(pattern) for file in files_in(match)):
        return files
    raise UserError(f"`evaluation.{setting}`: nothing is at {pattern}, the `{key}` of {task}.")


def read_dataset(
    context: TaskContext, reader: str, files: dict[str, list[Source]], options: dict[str, Any]
) -> dict[str, Any]:
    paths = {split: [source.path for source in sources] for split, sources in files.items()}
    splits = {}
    for split in SPLITS:
        packed = {"within": split} if reader == _BRAT and paths["train"] == paths["test"] else {}
        splits[split] = list(resolve_name(reader)(paths[split], **options, **packed))
        if not splits[split]:
            raise UserError(f"{paths[split][0]} holds no {split} examples. Download it again.")
    if {example.label for example in splits["train"]}.isdisjoint(e.label for e in splits["test"]):
        raise UserError(
            f"{paths['train'][0]} and {paths['test'][0]} have no label in common. Spell the labels "
            "the same way in both."
        )
    require_one_spelling(
        (f"{paths[split][0]}, example {number}", example.label)
        for split, examples in splits.items()
        for number, example in enumerate(examples, start=1)
    )
    return write_splits(context.folder / "data", splits)


def require_one_spelling(labels: Iterable[tuple[str, str]]) -> None:
    """`labels` has pairs of a place in a file and the label there."""
    seen: dict[str, str] = {}
    for place, label in labels:
        plain = normalize("NFKC", label).casefold().rstrip(".")
        if seen.setdefault(plain, label) != label:
            raise UserError(
                f"{place}: the label {label!r} is written {seen[plain]!r} earlier. Spell it one "
                "way, or rename one if they differ."
            )
