"""The calls of `Series`, from the shell."""

import argparse
import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

from annualbert.cli.options import add_question
from annualbert.cli.output import add_output_options, print_table, warn_plainly
from annualbert.errors import UserError

if TYPE_CHECKING:
    from pandas import DataFrame

    from annualbert import Series

PICTURES = (".png", ".svg", ".pdf")


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    command = partial(add_question, commands)
    fill = command(_fill, "the likeliest words at a [MASK], year by year")
    trend = command(_trend, "the probability of your words at a [MASK], year by year")
    neighbors = command(_neighbors, "the words nearest to a word, year by year")
    change = command(_change, "how far each year's uses of a word are from its first uses")
    examples = command(_examples, "sentences of the corpus that have a word, year by year")
    surprise = command(_surprise, "how much a text surprises the last model before its year")
    prescience = command(_prescience, "how much less it surprises a later model; this looks ahead")
    embed = command(_embed, "a vector for each text, from a model that has not read past its date")
    label = command(_label, "a label for each text, by a classifier from before its year")
    date = command(_date, "the year that a text reads like")
    interpolate = command(_interpolate, "save a model between, or beyond, those of two years")

    for parser in (fill, trend):
        parser.add_argument("sentence", help='such as "We train a neural [MASK]."')
    trend.add_argument("words", nargs="*", metavar="word", help="or a phrase in quotes")
    trend.add_argument(
        "--real-contexts",
        action="store_true",
        help="give only words, and ask in the held-out sentences that have them",
    )
    for parser in (neighbors, change, examples):
        parser.add_argument("word")
    for parser, top in ((fill, 5), (neighbors, 10), (examples, 10)):
        parser.add_argument(
            "--top", type=int, default=top, metavar="N", help=f"rows a year (default: {top})"
        )
    for parser in (fill, trend, neighbors, examples):
        parser.add_argument("--years", help="such as 2015, 2010-2015 or 2010,2020 (default: all)")
    for parser in (embed, date, surprise, prescience, label):
        parser.add_argument("texts", nargs="*", metavar="text")
        parser.add_argument(
            "--file",
            type=Path,
            help="a text a line, or CSV, JSON or parquet with a `text` column; - is standard input",
        )
    for parser in (embed, surprise, prescience, label):
        parser.add_argument(
            "--year", help="the year or date of every text (default: `year` or `date` in --file)"
        )
    for parser in (surprise, prescience):
        parser.add_argument("--by", choices=["text", "word"], default="text", help="a row for each")
    prescience.add_argument("--horizon", type=int, default=5, help="in years (default: 5)")
    embed.add_argument("--pooling", choices=["cls", "mean"], default="mean", help="(default: mean)")
    embed.add_argument("--raw", action="store_true", help="leave each year in its own space")
    embed.add_argument(
        "--anchors", type=Path, metavar="FILE", help="texts to align on, for a series that has none"
    )
    embed.add_argument("--out", type=Path, metavar="FILE", help="save the vectors as .npy instead")
    label.add_argument("--task", help="its name in `evaluation.walk_forward`, if there are several")
    for parser in (examples, label):
        add_output_options(parser)
        parser.set_defaults(plot=None)
    for parser in (fill, trend, neighbors, change, embed, date, surprise, prescience):
        add_output_options(parser)
        parser.add_argument(
            "--plot", type=_picture, metavar="FILE", help="draw a .png, .svg or .pdf"
        )
    interpolate.add_argument("first", help="a year")
    interpolate.add_argument("second", help="another")
    interpolate.add_argument("out", type=Path, help="a new folder")
    interpolate.add_argument(
        "--share", type=float, default=0.5, help="0 is the first, 1 the second (default: 0.5)"
    )


def _fill(arguments: argparse.Namespace) -> None:
    series = _open(arguments)
    table = series.fill(arguments.sentence, _years(arguments, series), arguments.top)
    _answer("fill", table, arguments)


def _trend(arguments: argparse.Namespace) -> None:
    series = _open(arguments)
    sentence, words = arguments.sentence, arguments.words
    if arguments.real_contexts:
        sentence, words = None, [sentence, *words]
    _answer("trend", series.trend(sentence, words, _years(arguments, series)), arguments)


def _change(arguments: argparse.Namespace) -> None:
    _answer("change", _open(arguments).change(arguments.word), arguments)


def _examples(arguments: argparse.Namespace) -> None:
    series = _open(arguments)
    table = series.examples(arguments.word, _years(arguments, series), arguments.top)
    _answer("examples", table, arguments)


def _surprise(arguments: argparse.Namespace) -> None:
    dated = _dated_texts(arguments)
    _answer("surprise", _open(arguments).surprise(*dated, arguments.by), arguments)


def _prescience(arguments: argparse.Namespace) -> None:
    dated = _dated_texts(arguments)
    table = _open(arguments).prescience(*dated, arguments.horizon, arguments.by)
    _answer("prescience", table, arguments)


def _label(arguments: argparse.Namespace) -> None:
    dated = _dated_texts(arguments)
    table = _open(arguments).label(*dated, arguments.task)
    _answer("label", table, arguments)


def _dated_texts(arguments: argparse.Namespace) -> tuple[list[str], list[Any]]:
    from annualbert.cli.texts import read_texts

    lines, dates = read_texts(arguments.texts, arguments.file, dated=arguments.year is None)
    return lines, dates or [arguments.year] * len(lines)


def _neighbors(arguments: argparse.Namespace) -> None:
    series = _open(arguments)
    table = series.neighbors(arguments.word, _years(arguments, series), arguments.top)
    _answer("neighbors", table, arguments)


def _date(arguments: argparse.Namespace) -> None:
    from annualbert.cli.texts import read_texts

    lines, _ = read_texts(arguments.texts, arguments.file, dated=False)
    _answer("date", _open(arguments).date(lines), arguments)


def _embed(arguments: argparse.Namespace) -> None:
    import numpy as np
    from pandas import DataFrame

    from annualbert.cli.texts import read_texts
    from annualbert.series.years import year_of
    from annualbert.storage.files import atomically

    lines, dates = _dated_texts(arguments)
    anchors = arguments.anchors and read_texts([], arguments.anchors, dated=False)[0]
    if arguments.out and (arguments.out.suffix != ".npy" or arguments.out.is_dir()):
        raise UserError(f"--out takes the name of a .npy file, not {arguments.out}.")
    if arguments.out:
        _require_writable(arguments.out)
    years, series = [*map(year_of, dates)], _open(arguments)
    vectors = series.embed(lines, dates, arguments.pooling, not arguments.raw, anchors)
    table = DataFrame({"text": lines, "year": years, "model": series.model_years(dates)})
    whole = table.join(DataFrame(vectors).add_prefix("v"))
    if arguments.out:
        with atomically(arguments.out) as draft, draft.open("wb") as stream:
            np.save(stream, vectors)
    _answer("embed", whole, arguments, printed=table if arguments.out else None)


def _require_writable(file: Path) -> None:
    """Before the work, and not after it."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=file.parent).close()
    except OSError as error:
        raise UserError(f"{file} cannot be written ({error.strerror}). Give another.") from error


def _interpolate(arguments: argparse.Namespace) -> None:
    series = _open(arguments)
    print(series.interpolate(arguments.first, arguments.second, arguments.out, arguments.share))


def _open(arguments: argparse.Namespace) -> "Series":
    from annualbert.series.folders import find_models

    find_models(arguments.results.expanduser())  # a wrong folder need not wait for torch

    from annualbert import Series

    warn_plainly()
    return Series(arguments.results)


def _years(arguments: argparse.Namespace, series: "Series") -> list[Any] | None:
    if arguments.years is None:
        return None
    years: list[Any] = []
    for part in arguments.years.split(","):
        if ends := re.fullmatch(r"\s*(\d{4})\s*[-–:]\s*(\d{4})\s*", part):
            first, last = sorted(map(int, ends.groups()))
            years += [first, last, *(year for year in series.years if first < year < last)]
        elif re.fullmatch(r"\s*\d{4}\s*", part):
            years.append(part)
        else:
            raise UserError(f"--years holds {part!r}. Write 2015, 2010-2015 or 2010,2020.")
    return years


def _answer(
    name: str, table: "DataFrame", arguments: argparse.Namespace, printed: "DataFrame | None" = None
) -> None:
    from annualbert.cli import readable

    printed = table if printed is None else printed
    print_table(printed, arguments, getattr(readable, name)(printed))
    if arguments.plot:
        from annualbert.series import plots

        plots.save(getattr(plots, name), table, arguments.plot)


def _picture(name: str) -> Path:
    if Path(name).suffix.lower() not in PICTURES or Path(name).is_dir():
        raise argparse.ArgumentTypeError(f"give a file name that ends in {', '.join(PICTURES)}")
    return Path(name)
