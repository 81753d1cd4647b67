"""What is known of the pretrained model that a series continues, and where the store keeps it."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from annualbert.config.model import Model
from annualbert.config.start import StartSetting
from annualbert.errors import UserError
from annualbert.storage.digests import known_digest
from annualbert.storage.files import digest, read_versioned
from annualbert.storage.store import Store, short

FORMAT = 1
RECORD = "start.json"
MODEL = "model"  # a stock folder, within the entry


class Start(BaseModel, frozen=True):
    name: str  # on the Hub, or a folder's own name: where it lies is private
    subfolder: str
    commit: str | None
    cutoff: int
    entry: str
    digest: str  # of its weights and architecture
    model_type: str
    shape: Model  # with the longest input that it takes, and its own dropout
    vocabulary_size: int
    whole_words: bool  # one of ours, whose vocabulary can grow
    special: dict[str, int]  # the ids of cls, sep, pad and mask

    @property
    def title(self) -> str:
        return "/".join(filter(None, [self.name, self.subfolder]))

    def folder(self, store: Store) -> Path:
        return store / self.entry / MODEL

    def shape_under(self, settings: Model) -> Model:
        shape = self.shape.within(settings)
        # Our folders have just as many positions as a block.
        return shape.model_copy(
            update={"max_length": self.shape.max_length} if self.whole_words else {}
        )

    def lookahead(self, years: list[int]) -> str | None:
        """What must be said wherever these years' models are used."""
        if not (early := sorted({year for year in years if year < self.cutoff})):
            return None
        which = " to ".join(dict.fromkeys(f"M_{year}" for year in (early[0], early[-1])))
        return (
            f"Lookahead: the starting model, {self.title}, has read text through {self.cutoff}, "
            f"so {which} may know what came later."
        )

    @classmethod
    def load(cls, store: Store, entry: str, setting: StartSetting, years: list[int]) -> Self:
        stored = read_versioned(store / entry / RECORD, FORMAT)
        cutoff = usable_cutoff(setting, stored["own_cutoff"], years)
        return cls(**stored, entry=entry, cutoff=cutoff)


def usable_cutoff(setting: StartSetting, own: int | None, years: list[int]) -> int:
    """`own` is the cutoff that an annualbert model records. The setting can only raise it."""
    if not (cutoff := max(setting.cutoff or 0, own or 0)):
        raise UserError(
            f"`training.start` needs a `cutoff`: the last year of the text that {setting.model} "
            "was trained on. Its card or paper says so; if not, give the year of its release."
        )
    if refusal := setting.refusal(cutoff, years):
        raise UserError(f"{refusal}.")
    return cutoff


def entry_of(setting: StartSetting) -> str:
    """A folder's entry depends on its files. A Hub model's does not, so it is fetched once."""
    root = Path(setting.model).expanduser()
    files = [f for folder in {root, root / setting.subfolder} for f in folder.glob("[!.]*")]
    hashes = {str(file.relative_to(root)): known_digest(file) for file in files if file.is_file()}
    return f"starts/{short(digest([hashes or setting.model, setting.subfolder, setting.revision]))}"
