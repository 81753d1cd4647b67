"""The cached tasks from raw articles to results/scilitbert, each asked for by the one after it."""

from pathlib import Path
from typing import Any

from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, Source, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.engine.pretraining import ON_ONE_GPU, ask_to_pretrain
from annualbert.config.scilit import CORPUS_NAME, OWN
from annualbert.storage import layout
from annualbert.training.job import Job, Recipe, TokenFile
from annualbert.training.provenance import read_provenance

CORPUS = TaskType("articles", f"{__package__}.corpus:build_corpus", Machine.CPU)
SPLITS = TaskType("article-splits", f"{__package__}.splits:split_task", Machine.CPU)
SUBWORDS = TaskType("subwords", f"{__package__}.subwords:write_subwords", Machine.CPU)
TOKENS = TaskType("article-tokens", f"{__package__}.subwords:write_tokens", Machine.CPU)
TASKS = ("journals", "topics")
ARTICLES_A_MINUTE, BYTES_A_MINUTE = 200_000, 100e6


def ask_for_corpus(context: AnalysisContext) -> Result:
    config, files = context.config, context.inputs("scilit")
    arguments = {
        # By content, so that neither their names nor their order count.
        "files": sorted(files, key=lambda file: file.digest),
        "max_unreadable": config.corpus.max_unreadable,
        **{name: getattr(config.scilit, name) for name in ("table", "window", "min_sentences")},
    }
    minutes = 1 + sum(file.path.stat().st_size for file in files) / BYTES_A_MINUTE
    return context.ask(CachedTask(CORPUS, "journal abstracts", arguments, minutes))


def ask_of_corpus(
    context: AnalysisContext, task_type: TaskType, label: str, **arguments: Any
) -> Result:
    """A cached task that reads every article."""
    corpus = ask_for_corpus(context)
    articles = corpus.value["steps"]["kept"]
    minutes, memory_mb = 1 + articles / ARTICLES_A_MINUTE, 4000 + min(articles, 2_000_000) // 200
    arguments["corpus"] = corpus.source("corpus")
    return context.ask(CachedTask(task_type, label, arguments, minutes, memory_mb))


def ask_for_splits(context: AnalysisContext, task: str) -> Result:
    scilit = context.config.scilit
    settings, seed = getattr(scilit, task).model_dump(), context.config.seed
    arguments = {"task": task, "settings": settings, "most": scilit.max_task_articles, "seed": seed}
    return ask_of_corpus(context, SPLITS, f"articles by {task}", **arguments)


def _held_out(context: AnalysisContext) -> dict[str, Any]:
    splits = [ask_for_splits(context, task) for task in TASKS]
    tests = [each.source("test_ids.jsonl") for each in splits]
    return {"tests": tests, "share": context.config.scilit.heldout}


def ask_for_subwords(context: AnalysisContext, kind: str) -> Result:
    sizes = context.config.scilit.tokenizers
    arguments = {"kind": kind, "size": getattr(sizes, kind), "most": sizes.articles}
    return ask_of_corpus(context, SUBWORDS, kind, **arguments, **_held_out(context))


def scilitbert_job(context: AnalysisContext) -> Job:
    config, scilit, bpe = context.config, context.config.scilit, ask_for_subwords(context, "bpe")
    tokenizer = bpe.source("bpe")
    tokens = ask_of_corpus(context, TOKENS, "tokens", tokenizer=tokenizer, **_held_out(context))
    packed, training = tokens.value, scilit.training.model_dump()
    if scilit.training.packed:  # as many blocks as hold the tokens of that many abstracts
        a_step = training["batch_size"] * packed["train"]["tokens"] / packed["trained"]
        training["batch_size"] = max(1, round(a_step / (scilit.model.max_length - 2)))

    def file(part: str) -> list[TokenFile]:
        path = tokens.source(f"{part}.bin").path.resolve()
        return [TokenFile(path=str(path), dtype=packed["dtype"], **packed[part])]

    years = ask_for_corpus(context).value["years"]
    return Job(
        name=layout.SCILITBERT.name,
        recipe=Recipe(**scilit.model.model_dump(), **training, seed=config.seed),
        tokenizer=str(tokenizer.path.resolve()),
        vocabulary=tokenizer.digest,
        vocabulary_size=bpe.value,
        train=file("train"),
        heldout=file("heldout"),
        data={
            "generated": config.corpus.generated,
            "pieces": "cased byte-level BPE in which digits stand alone",
            "described": [
                f"{packed['trained']:,} journal abstracts of {min(years)} to {max(years)}.",
                f"Another {packed['held_out']:,} were held out, among them every test article.",
            ],
        },
    )


def ask_for_scilitbert(context: AnalysisContext) -> Source:
    """On one GPU: the paper's 20 abstracts a step are too few to share out."""
    job = scilitbert_job(context)
    return ask_to_pretrain(context, OWN, [job], task_type=ON_ONE_GPU).source(job.name)


def count_cleaning(context: AnalysisContext) -> Tables:
    corpus = ask_for_corpus(context)
    steps, notes = corpus.value["steps"], []
    if steps["unreadable"]:
        file = corpus.source("unreadable.jsonl").path
        notes.append(f"{steps['unreadable']:,} record(s) could not be read: {file} lists them.")
    if 2 * steps["outside the window"] > steps["read"]:
        notes.append("Most articles lie outside `scilit.window`.")
    folders: dict[Path, Source] = {layout.corpus(CORPUS_NAME): corpus.source("corpus/shards")}
    table = Rows(("step", "articles"), list(steps.items()))
    return Tables({"cleaning": table}, notes, {"years": corpus.value["years"]}, folders)


def train_scilitbert(context: AnalysisContext) -> Tables:
    model = ask_for_scilitbert(context)
    provenance = read_provenance(model.path)
    about = {key: provenance[key] for key in ("tokens", "steps", "heldout_loss", "recipe")}
    curve = Rows(("step", "loss"), provenance["loss_curve"])
    return Tables({"pretraining": curve}, about=about, folders={layout.SCILITBERT: model})
