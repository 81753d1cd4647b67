"""What the report is made from: the config, the manifests, and what lies in results/."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from pandas import DataFrame

from annualbert.analyses.catalogue import ANALYSES
from annualbert.analyses.engine.context import AnalysisContext
from annualbert.analyses.engine.inputs import model_digest
from annualbert.analyses.mining import fields
from annualbert.analyses.records import is_sound, read_record
from annualbert.chain.jobs import Prepared
from annualbert.config.invocation import Invocation
from annualbert.config.schema import Config
from annualbert.corpus.categories import primary_field
from annualbert.corpus.terms import Terms
from annualbert.report.section import Caption
from annualbert.storage import layout
from annualbert.storage.manifests import read_manifest
from annualbert.storage.store import Store
from annualbert.storage.tables import read_csv
from annualbert.training.provenance import read_provenance


class Found(NamedTuple):
    tables: dict[str, DataFrame]
    notes: list[str]
    about: dict[str, Any]


@dataclass(frozen=True)
class Facts:
    config: Config
    invocation: Invocation = field(default_factory=Invocation)

    @property
    def store(self) -> Store:
        return Store.at(self.config.store)

    @cached_property
    def prepared(self) -> Prepared:
        planned = read_manifest("plan")["models"]
        return Prepared.load(self.store, (n for n in planned if layout.split_name(n)[1] == 1))

    @property
    def borrows_tokenizer(self) -> bool:
        return bool(self.prepared.start and not self.prepared.start.whole_words)

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.config.corpus.noun, self.prepared.corpus.values())

    def worded(self, caption: Caption) -> Caption:
        """With `{papers}` and the like in the corpus's own terms."""
        fill = self.terms.fill
        return replace(caption, title=fill(caption.title), reading=fill(caption.reading))

    @cached_property
    def has_labels(self) -> bool:
        return any(
            each["fields"].keys() - {primary_field([])} for each in self.prepared.corpus.values()
        )

    @property
    def mix_of_fields(self) -> list[str]:
        """What any finding about the years must carry."""
        breaks = fields.breaks(AnalysisContext(self.config, {}, self.invocation))
        return fields.cautions(breaks, "which may account for any of this")

    @cached_property
    def intake(self) -> dict[str, Any]:
        return read_manifest("corpus")

    @cached_property
    def models(self) -> dict[str, dict[str, Any]]:
        """The provenance of each published model that is current."""
        names = filter(model_digest, layout.published_names())
        return {name: read_provenance(layout.model(name)) for name in names}

    @property
    def left_out(self) -> list[str]:
        """What results/ has of other inputs or settings, or has in another form than we wrote."""
        models = [layout.title(n) for n in layout.names_with_replicates() if not model_digest(n)]
        made = (
            each for each in ANALYSES if each.record.exists() and not is_sound(each, self.config)
        )
        return models + [analysis.tables[analysis.name].name for analysis in made]

    @property
    def chain(self) -> dict[int, dict[str, Any]]:
        """The same for the yearly models alone."""
        return {int(name): each for name, each in self.models.items() if name != layout.ONE_TIME}

    @property
    def untrained(self) -> list[str]:
        return [f"M_{name}" for name in self.config.model_names if name not in self.models]

    @cached_property
    def whole_chains(self) -> list[int]:
        """The replicates that have every year of the first."""
        return [
            replicate
            for replicate in self.config.chains
            if all(model_digest(layout.model_name(year, replicate)) for year in self.chain)
        ]

    @property
    def tokens(self) -> dict[int, dict[str, int]]:
        """Each year's count of tokens, and of those that are unknown."""
        return {
            int(year): counts
            for name, summaries in self.prepared.tokens.items()
            if name != layout.ONE_TIME
            for year, counts in summaries[0]["years"].items()
        }

    def found(self, name: str, text: Sequence[str] = ()) -> Found | None:
        """An analysis's tables, if it has run. `text` names columns that only look like numbers."""
        analysis = next(each for each in ANALYSES if each.name == name)
        record = read_record(analysis)
        if record is None or not is_sound(analysis, self.config):
            return None
        tables = {table: read_csv(file, text) for table, file in analysis.tables.items()}
        return Found(tables, record["notes"], record["about"])
