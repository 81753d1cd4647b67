"""How much of ScilitBERT's two vocabularies other models have."""

import re
from collections import Counter
from itertools import permutations
from typing import Any

from tokenizers import Tokenizer

from annualbert.analyses.encoders.baselines import ask_for_vocabularies, fetched_baselines
from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.analyses.evaluation.vocabularies import entries, jaccard
from annualbert.config.scilit import OWN
from annualbert.corpus.sampling import papers_in, sampled
from annualbert.scilit.pretraining import ask_for_corpus, ask_for_subwords

COUNTING = TaskType("own-tokens", f"{__name__}:frequent_own_tokens", Machine.CPU)
ARTICLES, LISTED = 20_000, 15
KINDS = {"bpe": f"{OWN} BPE", "wordpiece": f"{OWN} WordPiece"}
COLUMNS = ("vocabulary", "tokens", "strings", "with_numbers", "other", "share_in_other", "jaccard")


def compare_subwords(context: AnalysisContext) -> Tables:
    own = {kind: ask_for_subwords(context, kind) for kind in KINDS}
    pretrained = fetched_baselines(ask_for_vocabularies(context, context.config.scilit.baselines))
    folders = {KINDS[kind]: own[kind].source(kind) for kind in own} | pretrained.encoders
    files = {name: folder.path / "tokenizer.json" for name, folder in folders.items()}
    words = {name: entries(file) for name, file in files.items()}
    rows = []
    for name, ours in words.items():
        tokens = Tokenizer.from_file(str(files[name])).get_vocab_size()
        sizes = (tokens, len(ours), sum(bool(re.search(r"\d\d", word)) for word in ours))
        rows += [
            (name, *sizes, other, len(ours & its) / len(ours), jaccard(ours, its))
            for other, its in words.items()
            if other != name
        ]
    notes = [
        f"The text gives the {KINDS[kind]} only {result.value:,} of its {wanted:,} tokens."
        for kind, result in own.items()
        if result.value < (wanted := getattr(context.config.scilit.tokenizers, kind))
    ]
    arguments = {"corpus": ask_for_corpus(context).source("corpus"), "tokenizers": folders}
    only = context.ask(CachedTask(COUNTING, "tokens of one vocabulary alone", arguments, 2)).value
    about = {"commits": pretrained.commits, "only": only}
    return Tables({"subwords": Rows(COLUMNS, rows)}, [*notes, *pretrained.notes], about)


def frequent_own_tokens(
    context: TaskContext, corpus: Source, tokenizers: dict[str, Source]
) -> list[tuple[str, str, list[Any]]]:
    """For two vocabularies, one of them ours: the most used tokens that the second lacks."""
    texts = [
        each["abstract"]
        for each in sampled(papers_in([corpus.path], "abstract"), ARTICLES, "tokens")
    ]
    known, used = {}, {}
    for name, folder in tokenizers.items():
        tokenizer = Tokenizer.from_file(str(folder.path / "tokenizer.json"))
        tokenizer.no_truncation()
        ids = Counter(n for each in tokenizer.encode_batch_fast(texts) for n in each.ids)
        known[name], used[name] = entries(folder.path / "tokenizer.json"), Counter[str]()
        for index, count in sorted(ids.items()):
            used[name][tokenizer.decode([index]).strip().removeprefix("##")] += count
    found = []
    for name, other in permutations(tokenizers, 2):
        if {name, other} & {*KINDS.values()} and (only := known[name] - known[other]):
            words = [(w, n) for w, n in used[name].most_common() if w in only and w.isalpha()]
            found.append((name, other, words[:LISTED]))
    return found
