"""Raw dumps to results/corpus/{name}/{year}/*.parquet."""


include: "../inputs/corpus.smk"


SPLIT = sizing.split_request(RUN)


rule extract:
    """A batch of tars or loose papers gives extracted text, in the store."""
    output:
        touch(EXTRACTED),
    log:
        "logs/extract/{batch}.log",
    benchmark:
        BENCHMARKS / "extract-{batch}.tsv"
    threads: lambda wildcards: extraction_request(wildcards).cores
    resources:
        mem_mb=lambda wildcards: extraction_request(wildcards).mem_mb,
        runtime=lambda wildcards: extraction_request(wildcards).minutes,
    params:
        step=STEP,
    conda:
        "../../envs/corpus.yaml"
    shell:
        "{params.step} extract --batch {wildcards.batch} --cores {threads} --log {log}"


checkpoint split:
    """The dumps, read once, give each year's raw records and a key of their content."""
    input:
        tars_to_extract,
    output:
        layout.manifest("split"),
    log:
        "logs/split.log",
        # Not an output, since it must outlive a failure.
        layout.unreadable(RUN.config.corpus.name),
    benchmark:
        BENCHMARKS / "split.tsv"
    threads: SPLIT.cores
    resources:
        mem_mb=SPLIT.mem_mb,
        runtime=SPLIT.minutes,
    params:
        step=STEP,
    conda:
        "../../envs/corpus.yaml"
    shell:
        "{params.step} split --log {log[0]}"


rule clean:
    """The raw records of a model's year, and of those it takes in, give shards and word counts."""
    input:
        layout.manifest("split"),
    output:
        touch(CLEANED),
    log:
        "logs/clean/{year}.log",
    benchmark:
        BENCHMARKS / "clean-{year}.tsv"
    wildcard_constraints:
        year=r"\d{4}",
    threads: lambda wildcards: cleaning_request(wildcards).cores
    resources:
        mem_mb=lambda wildcards: cleaning_request(wildcards).mem_mb,
        runtime=lambda wildcards: cleaning_request(wildcards).minutes,
    params:
        step=STEP,
    conda:
        "../../envs/corpus.yaml"
    shell:
        "{params.step} clean --year {wildcards.year} --cores {threads} --log {log}"


rule shards:
    """Show a year of the store's corpus in results/."""
    localrule: True
    input:
        cleaning_needed,
    output:
        directory(SHARDS),
    log:
        "logs/shards/{year}.log",
    wildcard_constraints:
        year=r"\d{4}",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} shards --year {wildcards.year} --log {log}"


rule corpus:
    """Every year's shards, and the marks on the models that they put out of date."""
    localrule: True
    input:
        every_years_shards,
    output:
        layout.manifest("corpus"),
    log:
        "logs/corpus.log",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} corpus --log {log}"
