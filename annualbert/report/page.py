"""Put the sections on one page that needs no other file and no network."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from annualbert import __version__, layout
from annualbert.files import atomically
from annualbert.logs import show
from annualbert.report import evaluation, forgetting, links, scilit, words
from annualbert.report.corpus import accounting_section, corpus_section
from annualbert.report.not_run import not_run_section
from annualbert.report.section import Facts
from annualbert.report.training import training_section
from annualbert.report.vocabulary import vocabulary_section
from annualbert.run import Run

OF_THE_SERIES = (corpus_section, accounting_section, vocabulary_section, training_section)
# Each gives None where its analysis has not run.
OF_THE_ANALYSES = (
    *evaluation.SECTIONS,
    *links.SECTIONS,
    *words.SECTIONS,
    *forgetting.SECTIONS,
    *scilit.SECTIONS,
    not_run_section,
)


def write_report(run: Run) -> None:
    facts = Facts(run.config)
    makers = (*(OF_THE_SERIES if run.has_series else ()), *OF_THE_ANALYSES)
    sections = [section for make in makers if (section := make(facts))]
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html").render(
        config=run.config, has_series=run.has_series, version=__version__, sections=sections
    )
    with atomically(layout.REPORT) as draft:
        draft.write_text(page, encoding="utf-8")
    show(f"The report is at {layout.REPORT.resolve()}")
