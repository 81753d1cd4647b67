"""What the Snakefile knows before any job: which stages and models are out of date.

A dry run changes nothing, and it is quick: small manifests, and hashes that are already known.
"""

import sys
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from annualbert.analyses import records
from annualbert.analyses.catalogue import ANALYSES, analyses_of
from annualbert.analyses.engine.definition import Analysis
from annualbert.chain.publishing import is_model, published_model
from annualbert.chain.quality import weak_models
from annualbert.cluster import slurm
from annualbert.config.inputs import input_files, matches, missing_input
from annualbert.config.invocation import Invocation
from annualbert.config.schema import Config, Inputs
from annualbert.corpus.sources.inventory import extracted_state, find_sources, pending_batches
from annualbert.errors import UserError
from annualbert.pipeline import guard
from annualbert.pipeline.run import Run
from annualbert.pipeline.software import software_digests
from annualbert.pipeline.split_years import SplitYears
from annualbert.scilit.analyses import CLEANING
from annualbert.shipped import PACKAGE
from annualbert.storage import layout, published
from annualbert.storage.files import digest, file_digest, remove
from annualbert.storage.locks import require_flock, try_lock
from annualbert.storage.manifests import read_manifest
from annualbert.storage.notices import take_notices
from annualbert.storage.series_record import SeriesRecord
from annualbert.storage.store import short
from annualbert.training.start import entry_of

STAGES = ("split", "corpus", "vocabulary", "plan")
# On conda jobs' PYTHONPATH. The package's own parent may be a site-packages of another Python.
IMPORTABLE = layout.WORK / "importable"
# arXiv's 1.8 TB of sources hold about 41 GB of prose, which compresses to about a third.
TEXT_A_SOURCE_BYTE = 0.008


class Controller:
    def __init__(
        self,
        config: Config,
        dry_run: bool,
        conda: bool = False,
        invocation: Invocation | None = None,
    ) -> None:
        self.run = Run(config=config, conda=conda, software=software_digests())
        self.run.invocation = invocation or Invocation()
        self.run.store.check_format()
        self._extracted_text = ""
        self.asked: set[str] = set()  # the models that the DAG needs a plan for
        self._reached: dict[str, bool] = {}
        self._find_metadata(dry_run)
        if config.inputs.sources:
            self._find_sources()
        if config.training.start:
            self.run.start = entry_of(config.training.start)
        self.run.input_digests = self._input_digests()

    def _find_metadata(self, dry_run: bool) -> None:
        patterns = self.run.config.inputs.metadata
        try:
            self.run.metadata = input_files("metadata", patterns)
        except UserError as error:
            # A fresh checkout can show its DAG; `start` stops a real run before its first job.
            if patterns != Inputs().metadata and not self.run.reads_scilit_shards:
                raise
            if dry_run and not self.run.config.inputs.scilit:
                _note(f"A real run would stop here. {error}")
        self.run.metadata_bytes = sum(file.stat().st_size for file in self.run.metadata)

    def _find_sources(self) -> None:
        run, store, settings = self.run, self.run.store, self.run.config.fulltext
        extracted_bytes = sum(file.stat().st_size for file in store.text.rglob("*.parquet"))
        for pattern in run.config.inputs.sources:
            if not (found := matches(pattern)) and not extracted_bytes:
                raise missing_input("sources", pattern)
            run.sources += found
        sources = find_sources(run.sources)
        if note := sources.ignored_note():
            _note(note)
        if not (sources.tars or sources.loose or extracted_bytes):
            raise missing_input("sources", ", ".join(run.config.inputs.sources))
        batches = pending_batches(sources, store.text, settings)
        run.batches = {short(digest(batch)): batch._asdict() for batch in batches}
        run.text_bytes = extracted_bytes + int(
            TEXT_A_SOURCE_BYTE * sum(each.bytes for each in batches)
        )
        self._extracted_text = extracted_state(sources, store.text, settings)

    def _input_digests(self) -> dict[str, str]:
        """A change here reruns a stage, which then redoes only the years that differ."""
        run = self.run
        settings = run.config.model_dump(mode="json")
        training, software = settings["training"], run.software
        # ctime moves with any write, even one that keeps the size and puts the mtime back.
        dump = [
            (str(f), (s := f.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for f in run.metadata
        ]
        shared = [settings[key] for key in ("years", "frozen_through", "store")]
        route = run.config.fulltext.route if run.config.inputs.sources else None
        parts = {
            "split": [dump, settings["corpus"], route, software["corpus"]],
            "corpus": [software["vocabulary"]],
            "vocabulary": [
                settings["vocab"],
                training["tokens_per_year"],
                run.config.model_names,
                [training["start"], run.start],
            ],
            "plan": [
                training,
                settings["model"],
                settings["seed"],
                run.config.replicates,
                software["plan"],
            ],
        }
        return {stage: digest([shared, own]) for stage, own in parts.items()}

    @cached_property
    def stale_stages(self) -> tuple[str, ...]:
        """The first stage that is out of date, and all after it."""
        behind = self.run.reads_scilit_shards and records.is_stale(CLEANING, self.run.config)
        if self.run.batches or behind or not self._split_can_be_used():
            return STAGES
        upstream = self._extracted_text
        for index, stage in enumerate(STAGES):
            if not self._is_fresh(stage, upstream):
                return STAGES[index:]
            upstream = file_digest(layout.manifest(stage))
        applied = layout.SERIES.exists() and all(
            map(self.is_published, layout.names_with_replicates())
        )
        stale_tables = any(records.is_stale(analysis, self.run.config) for analysis in ANALYSES)
        return () if applied and not stale_tables else ("plan",)

    def has_reached(self, target: str) -> bool:
        """Whether results/ held a target's current tables when the run started."""
        if target not in self._reached:
            analyses = analyses_of(target, self.run.config)
            for analysis in analyses:
                records.require_possible(analysis, self.run.config)
            self._reached[target] = all(map(self._is_current, analyses))
        return self._reached[target]

    def _is_current(self, analysis: Analysis) -> bool:
        needs = analysis.needs(self.run.config)
        upstream = STAGES if needs.models else ("corpus",) * needs.corpus
        waiting = any(stage in self.stale_stages for stage in upstream)
        return not waiting and records.is_current(
            analysis, self.run.config, self.run.software["analyses"]
        )

    def _split_can_be_used(self) -> bool:
        """False if a year has neither shards nor raw records, or series.json pins other shards."""
        if not layout.manifest("split").exists():
            return False
        config, store, split = self.run.config, self.run.store, SplitYears(self.run)
        entries = {year: split.entry(year) for year in split.years}
        pins = SeriesRecord.load(store).frozen(min(config.frozen_through or 0, config.years.last))
        return all(entries.get(year) == pin.corpus for year, pin in pins.items()) and all(
            store.holds(entry) or layout.raw_records(entry).exists() for entry in entries.values()
        )

    def _is_fresh(self, stage: str, upstream: str) -> bool:
        try:
            manifest = read_manifest(stage)
            return (
                (manifest["inputs"], manifest["upstream"])
                == (self.run.input_digests[stage], upstream)
                and manifest.get("applied", True)
                and all(map(self.run.store.holds, manifest["entries"]))
                and all(published.is_intact(Path(path)) for path in manifest["published"])
            )
        except (OSError, ValueError, KeyError):
            return False

    @cached_property
    def split(self) -> SplitYears:
        """Only once the split is done."""
        return SplitYears(self.run)

    def needs_cleaning(self, year: int) -> bool:
        return year in self.split.years and not self.split.is_cleaned(year)

    def shows_shards(self, year: int) -> bool:
        folder = layout.shards(self.run.config.corpus.name, year)
        return year in self.split.years and published.shows(self.split.shards(year), folder)

    def lacks_tokens(self, model: str, year: int) -> bool:
        return not self.run.store.holds(read_manifest("vocabulary")["tokens"][model][str(year)])

    @property
    def models_to_plan(self) -> list[str]:
        """Those asked for and those that were trained, with the years before them."""
        config = self.run.config
        names = {layout.split_name(name)[0] for name in self.asked | self._trained}
        last = max((config.cutoff(name) for name in names & set(config.model_names)), default=0)
        years = [str(year) for year in config.years.modelled if year <= last]
        return (years or config.model_names[:1]) + [layout.ONE_TIME] * (
            layout.ONE_TIME in names and bool(config.one_time_through)
        )

    @cached_property
    def _trained(self) -> set[str]:
        store, record = self.run.store, SeriesRecord.load(self.run.store)
        known = [*record.planned.items(), *record.last_trained.items()]
        return {
            *layout.names_with_replicates(),
            *(name for name, f in known if store.has_model(name, f)),
        }

    def planned(self, name: str) -> dict[str, Any] | None:
        return (
            read_manifest("plan")["models"].get(name) if layout.manifest("plan").exists() else None
        )

    def is_published(self, name: str) -> bool:
        """Whether results/ holds the model that the plan wants, on top of its parent there."""
        planned = self.planned(name)
        if planned is None or (layout.model(name) / layout.OUTDATED).exists():
            return False
        parent = published_model(planned["parent"]) if planned["parent"] else None
        parent_weights = parent["weights_sha256"] if parent else None
        return is_model(published_model(name), planned["fingerprint"], parent_weights)

    def start(self, wanted: Iterable[str], rules: Collection[str]) -> None:
        """Become this folder's one controller, and save the run that its jobs will read."""
        reads_metadata = "split" in rules
        if reads_metadata and self.run.reads_scilit_shards and not self.has_reached(CLEANING.name):
            raise UserError(
                "`inputs.metadata` names shards that are made from `inputs.scilit`, and they are "
                f"not up to date. Run `snakemake {CLEANING.tables[CLEANING.name]}` first."
            )
        if reads_metadata and not self.run.metadata:
            raise missing_input("metadata", ", ".join(self.run.config.inputs.metadata or ["null"]))
        if not (lock := try_lock(layout.CONTROLLER_LOCK)):
            raise UserError(
                f"Another Snakemake is running in {Path.cwd()}. Wait for it or stop it; "
                "stopping it loses no training."
            )
        self.lock = lock
        self.run.wanted, self.run.rules = sorted(wanted), sorted(rules)
        self.run.to_plan = self.models_to_plan
        record = SeriesRecord.load(self.run.store)
        guard.require_same_store(self.run, record)
        if "apply_plan" in rules:
            guard.require_same_config(self.run, record)
        # Earlier training jobs are awaited by the plan, which knows whether they are still wanted.
        slurm.wait_for([job for job in slurm.earlier_jobs(Path.cwd()) if job.rule != "train"])
        for folder in (layout.ROUNDS, layout.SCRATCH):
            remove(folder)
        layout.SCRATCH.mkdir()
        if self.run.conda:
            _link_the_package()
        self.run.store.create()
        require_flock(self.run.store.root)
        if record.project:
            record.save(self.run.store)
        self.run.save()

    def overlooked(self) -> list[str]:
        """The wanted models that are absent, or that stand on a stage which did not run."""
        joined = (
            read_manifest(stage)["upstream"] == file_digest(layout.manifest(before))
            for before, stage in pairwise(STAGES)
        )
        absent = [name for name in self.run.wanted if not layout.model(name).exists()]
        return absent or (self.run.wanted if self.run.wanted and not all(joined) else [])

    def say_last_lines(self) -> None:
        models = {name: found for name in self.run.wanted if (found := published_model(name))}
        for text in filter(None, [*take_notices(), weak_models(models)]):
            _note(text)


def _link_the_package() -> None:
    link = IMPORTABLE / PACKAGE.name
    if link.resolve() != PACKAGE:
        remove(link)
        IMPORTABLE.mkdir(exist_ok=True)
        link.symlink_to(PACKAGE)


def _note(text: str) -> None:
    print(text, file=sys.stderr)
