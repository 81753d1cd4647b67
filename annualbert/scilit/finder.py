"""The journals that suit a manuscript."""

from os import PathLike
from pathlib import Path
from warnings import warn

import numpy as np
from pandas import DataFrame
from scipy.special import softmax

from annualbert.errors import UserError
from annualbert.scilit.blend import Blend
from annualbert.scilit.cleaning import LONGEST, clean, english_part, is_english, plain
from annualbert.scilit.splits import text_of
from annualbert.storage import layout
from annualbert.storage.published import require_unchanged

FEW_WORDS = 20


class JournalFinder:
    """Opens a results folder after `snakemake scilit`, or the finder's own folder."""

    def __init__(self, results: str | PathLike[str] = layout.RESULTS) -> None:
        given = Path(results).expanduser()
        within = given / layout.JOURNAL_FINDER.relative_to(layout.RESULTS)
        folder = within if within.is_dir() else given
        config = folder / "config.json"
        if not (config.is_file() and b"ForSequenceClassification" in config.read_bytes()):
            raise UserError(
                f"There is no journal finder at {within}. Set `inputs.scilit` and run `snakemake "
                "results/scilit/journals.csv`, or give the folder that holds one."
            )
        marker = folder.parent / layout.OUTDATED
        if marker.exists() and "journals.csv" in marker.read_text(encoding="utf-8"):
            warn(f"This finder is outdated: see {marker}.", stacklevel=2)
        require_unchanged(folder.absolute(), folder.absolute().parent.parent)
        self._blend = Blend.load(folder)

    @property
    def journals(self) -> list[str]:
        """All that it can suggest."""
        return list(self._blend.model.labels)

    def suggest(self, title: str = "", abstract: str = "", top: int = 10) -> DataFrame:
        """`rank`, `journal`, `probability` over all of `journals`, and its `nearest` articles."""
        if not (isinstance(title, str) and isinstance(abstract, str)):
            raise UserError("Give one manuscript: its title and its abstract, each as text.")
        if top < 1:
            raise UserError(f"Ask for at least one journal, not {top}.")
        if len(title) + len(abstract) > LONGEST:
            raise UserError(f"The text has over {LONGEST:,} characters. Give only the abstract.")
        text = text_of(plain(title), english_part(clean(abstract)))
        if not is_english(text_of(title, abstract), text):
            raise UserError("The finder has read English only. Give the English abstract.")
        if not text:
            raise UserError("There is no text. Give a title and an abstract.")
        if len(text.split()) < FEW_WORDS:
            warn("The finder learned from whole abstracts, so this is rough.", stacklevel=2)
        chances = softmax(self._blend.logits([text])[0].astype(float))
        best = np.argsort(-chances, kind="stable")[:top]
        ranks = range(1, len(best) + 1)
        journals = [self._blend.model.labels[index] for index in best]
        table = DataFrame({"rank": ranks, "journal": journals, "probability": chances[best]})
        words = self._blend.words
        return table.assign(nearest=words.nearest(text, journals) if words else "")
