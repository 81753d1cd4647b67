"""What Fig. 5, the new words, the shifts and the changes of meaning need."""

from annualbert.analyses.encoders.baselines import local_files
from annualbert.analyses.engine.definition import Analysis, Needs
from annualbert.analyses.mining.needs import every_year, short_of
from annualbert.chain.jobs import with_replicates
from annualbert.config.schema import Config


def periods(config: Config) -> tuple[range, range]:
    """By default the first and the last third of the series' years."""
    base, last, settings = config.years.first, config.years.last, config.mining.shifts
    third = max(1, (last - base + 1) // 3)
    early, late = (
        settings.early or (base, base + third - 1),
        settings.late or (last - third + 1, last),
    )
    return range(early[0], early[1] + 1), range(late[0], late[1] + 1)


def _sentences(config: Config) -> Needs:
    mining, baselines = config.mining, config.evaluation.baselines
    return Needs(
        settings=[mining.sentences, mining.top_words, baselines],
        corpus=True,
        models=with_replicates(config.model_names, config),
        files=local_files(baselines),
        lacking=short_of(config, 1) or ("`mining.sentences`" if mining.sentences == [] else None),
    )


def _new_words(config: Config) -> Needs:
    # The last model stands for the word table, which is built on the way to it.
    settings = [config.years.modelled, config.vocab]
    return Needs(settings, True, every_year(config)[-1:], lacking=short_of(config, 2))


def _shifts(config: Config) -> Needs:
    last, lacking = periods(config)[1][-1], short_of(config, 2)
    if last > config.years.last:
        lacking = lacking or f"a `mining.shifts.late` that ends by {config.years.last}"
    settings = [config.mining.shifts, [list(period) for period in periods(config)]]
    return Needs(settings, True, lacking=lacking)


def _changes(config: Config) -> Needs:
    words, shifts = config.mining.words, _shifts(config)
    models = with_replicates(every_year(config)[-1:], config)
    lacking = short_of(config, 2) if words else shifts.lacking
    return Needs([words or shifts.settings, config.years.modelled], True, models, lacking=lacking)


ANALYSES = [
    Analysis("sentences", "mining", f"{__package__}.sentences:follow", _sentences),
    Analysis("new_words", "mining", f"{__package__}.entering:list_new_words", _new_words),
    Analysis("shifts", "mining", f"{__package__}.shifts:find_shifts", _shifts),
    Analysis("changes", "mining", f"{__package__}.followed:follow_words", _changes, ["examples"]),
]
