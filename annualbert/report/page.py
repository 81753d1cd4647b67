"""Put the sections on one page that needs no other file and no network."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from annualbert import __version__, layout
from annualbert.chain.jobs import Prepared
from annualbert.files import atomically
from annualbert.logs import show
from annualbert.report.corpus import accounting_section, corpus_section
from annualbert.report.section import Facts
from annualbert.report.training import training_section
from annualbert.report.vocabulary import vocabulary_section
from annualbert.run import Run, read_manifest
from annualbert.training.provenance import read_provenance

SECTIONS = (corpus_section, accounting_section, vocabulary_section, training_section)


def write_report(run: Run) -> None:
    models = {name: read_provenance(layout.model(name)) for name in layout.published_names()}
    facts = Facts(run.config, Prepared.load(), read_manifest("corpus"), models)
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html").render(
        config=run.config, version=__version__, sections=[make(facts) for make in SECTIONS]
    )
    with atomically(layout.REPORT) as draft:
        draft.write_text(page, encoding="utf-8")
    show(f"The report is at {layout.REPORT.resolve()}")
