"""The corpus to results/vocab/, and to each year's tokens in the store."""


include: "../inputs/vocabulary.smk"


VOCABULARY = sizing.vocabulary_request(RUN)


rule starting_model:
    """`training.start` goes into the store from here, since compute nodes are offline."""
    localrule: True
    output:
        touch(STARTED),
    log:
        "logs/starting_model.log",
    priority: 1
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} start --log {log}"


checkpoint vocabulary:
    """Each year's word counts and the vocabulary of the year before give its tokenizer."""
    input:
        whole_corpus,
    output:
        layout.manifest("vocabulary"),
        layout.WORD_TABLE,
    log:
        "logs/vocabulary.log",
    benchmark:
        BENCHMARKS / "vocabulary.tsv"
    threads: VOCABULARY.cores
    resources:
        mem_mb=VOCABULARY.mem_mb,
        runtime=VOCABULARY.minutes,
    params:
        step=STEP,
    conda:
        "../../envs/corpus.yaml"
    shell:
        "{params.step} vocabulary --log {log}"


rule tokenizer:
    """Show a year's vocabulary in results/."""
    localrule: True
    input:
        vocabulary_needed,
    output:
        directory(TOKENIZER),
    log:
        "logs/tokenizer/{year}.log",
    wildcard_constraints:
        year=r"\d{4}",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} tokenizer --year {wildcards.year} --log {log}"


rule tokens:
    """A year's shards and a model's vocabulary give the token files that it trains on."""
    input:
        layout.manifest("vocabulary"),
    output:
        touch(TOKENIZED),
    log:
        "logs/tokens/M_{model}-{year}.log",
    benchmark:
        BENCHMARKS / "tokens-M_{model}-{year}.tsv"
    wildcard_constraints:
        year=r"\d{4}",
    threads: lambda wildcards: tokens_request(wildcards).cores
    resources:
        mem_mb=lambda wildcards: tokens_request(wildcards).mem_mb,
        runtime=lambda wildcards: tokens_request(wildcards).minutes,
    params:
        step=STEP,
    conda:
        "../../envs/corpus.yaml"
    shell:
        "{params.step} tokens --model {wildcards.model} --year {wildcards.year}"
        " --cores {threads} --log {log}"
