"""The tables and figures of the two papers, which the report repeats on the user's run."""

from enum import Enum

DONG, BROISE = "Dong et al.", "de la Broise et al."


class Original(Enum):
    WORKFLOW = DONG, "Fig. 1", "The chain of models"
    MODELS = DONG, "Table 1", "Models and their corpora"
    CORPUS = DONG, "Fig. 2", "The corpus by year"
    VOCABULARIES = DONG, "Fig. 3", "Overlap of vocabularies"
    TASKS = DONG, "Table 2", "Ten tasks"
    STATIC_LINKS = DONG, "Table 3", "Hidden citation links"
    FUTURE_LINKS = DONG, "Fig. 4", "Future citation links"
    MASK = DONG, "Fig. 5", "Words at a [MASK]"
    WEIGHTS = DONG, "Fig. 6", "PCA of the weights"
    PROBES = DONG, "Fig. 7", "Probes across the years"
    INTERPOLATION = DONG, "Fig. 8", "Interpolated models"
    PRETRAINING = BROISE, "Table I", "Pretraining settings"
    SCORES = BROISE, "Table II", "Journal Finder and topics"
    FINE_TUNING = BROISE, "Table III", "Fine-tuning settings"
    PIPELINE = BROISE, "Fig. 1", "How the corpus is sorted"
    CATEGORIES = BROISE, "Table IV", "The corpus by category"

    def __init__(self, authors: str, label: str, subject: str) -> None:
        self.citation, self.subject = f"{label} of {authors}", subject
