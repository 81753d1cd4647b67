"""What the rules of the vocabulary and the tokens ask for."""

TOKENIZER = str(layout.VOCABULARY / "{year}")
STARTED = str(layout.DONE / "start")
TOKENIZED = str(layout.DONE / "tokens" / "M_{model}" / "{year}")


@in_the_controller
def whole_corpus(wildcards):
    start = [internals.force(STARTED)] if RUN.start and not RUN.store.holds(RUN.start) else []
    return stage_inputs("vocabulary", layout.manifest("corpus"), *start)


@in_the_controller
def vocabulary_needed(wildcards):
    if wildcards.year not in YEARS:
        raise UserError(f"{wildcards.year} has no model, and so no vocabulary. See `years`.")
    if vocabulary := internals.awaited(checkpoints.vocabulary):
        return vocabulary
    internals.keep_users_outputs(TOKENIZER.format(year=wildcards.year))
    return []


def tokens_of(models):
    """The jobs that tokenize what the store lacks of these models' years."""
    vocabulary = internals.awaited(checkpoints.vocabulary)
    jobs = [
        internals.force(TOKENIZED.format(model=model, year=year))
        for model in models
        for year in RUN.config.years_of(model)
        if (is_stale("vocabulary") if vocabulary else controller.lacks_tokens(model, year))
    ]
    return [vocabulary or str(layout.manifest("vocabulary")), *jobs]


def tokens_request(wildcards):
    return sizing.year_request(RUN, "tokens", int(wildcards.year))
