"""The placeholders that stand in the text for what is not prose."""

CITE = "[CITE]"
EQU = "[EQU]"
FIG = "[FIG]"
REF = "[REF]"
SEC = "[SEC]"

MARKERS = (CITE, EQU, FIG, REF, SEC)
