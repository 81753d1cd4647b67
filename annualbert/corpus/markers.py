"""The placeholders that stand in the text for what is not prose."""

import re

CITE = "[CITE]"
EQU = "[EQU]"
FIG = "[FIG]"
REF = "[REF]"
SEC = "[SEC]"

MARKERS = (CITE, EQU, FIG, REF, SEC)
ANY_MARKER = re.compile("|".join(map(re.escape, MARKERS)))
