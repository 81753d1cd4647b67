"""ScilitBERT: journal abstracts, a cased BPE, a six-layer encoder and its journal finder."""
