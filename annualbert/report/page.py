"""The sections in their order, and the writing of the report and its files."""

from collections.abc import Callable, Sequence

from annualbert.config.invocation import Invocation
from annualbert.config.schema import Config
from annualbert.logs import show
from annualbert.report import change, evaluation, forgetting, links, scilit, scilit_tasks, words
from annualbert.report.corpus import accounting_section, corpus_section
from annualbert.report.exhibits import exhibits_of
from annualbert.report.facts import Facts
from annualbert.report.front import front_of
from annualbert.report.lookup import Lookup, lookup_section
from annualbert.report.methods import methods_section
from annualbert.report.not_run import not_run_section
from annualbert.report.rendering import render
from annualbert.report.section import Section
from annualbert.report.training import training_section
from annualbert.report.vocabulary import vocabulary_section
from annualbert.report.walk_forward import walk_forward_section
from annualbert.storage import layout, published

# By folder under results/report/. A section is None where its analysis has not run.
PARTS: dict[str, Sequence[Callable[[Facts], Section | None]]] = {
    "series": (
        *(methods_section, corpus_section, accounting_section),
        *(vocabulary_section, training_section, lookup_section),
    ),
    "evaluation": (*evaluation.SECTIONS, walk_forward_section, *links.SECTIONS),
    "mining": (*words.SECTIONS, *change.SECTIONS, *forgetting.SECTIONS),
    "scilit": (*scilit.SECTIONS, *scilit_tasks.SECTIONS),
}


def write_report(config: Config, has_series: bool, invocation: Invocation) -> None:
    facts = Facts(config, invocation)
    parts = {
        part: [section for make in makers if (section := make(facts))]
        for part, makers in PARTS.items()
        if has_series or part != "series"
    }
    if lacking := not_run_section(facts, has_series):
        parts["lacking"] = [lacking]
    exhibits = exhibits_of(parts, config.corpus.generated)
    lookup = (
        Lookup.of(layout.RESULTS, list(facts.chain), facts.whole_chains) if has_series else None
    )
    front = front_of(facts, has_series)._replace(left_out=facts.left_out)
    if has_series:
        front = front._replace(caveats=facts.mix_of_fields)
    page = render(config, front, parts, exhibits, lookup)

    # The page goes first and comes last, so it never stands beside another report's files.
    published.unpublish(layout.REPORT)
    with published.publishing(layout.REPORT_FILES) as draft:
        draft.mkdir()
        for exhibit in exhibits.values():
            exhibit.save(draft)
    with published.publishing(layout.REPORT) as draft:
        draft.write_bytes(page)
    show(f"The report is at {layout.REPORT.resolve()}")
