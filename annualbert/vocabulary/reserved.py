"""The ids that come before the first word."""

from annualbert.corpus.markers import MARKERS

# In RoBERTa's order: its position ids start after the pad id.
CONTROL = ("[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]")
CLS, PAD, SEP, UNK, MASK = range(len(CONTROL))

RESERVED = (*CONTROL, *MARKERS)
FIRST_WORD = len(RESERVED)
