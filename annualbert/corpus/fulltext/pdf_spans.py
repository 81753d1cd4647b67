"""The one module that loads PyMuPDF. It is a program: a PDF in, its runs of text out as JSON."""

import json
import os
import sys
from typing import Any

MAX_PAGES = 1000
MAX_CHARACTERS = 5_000_000


def _read(data: bytes) -> dict[str, Any]:
    import pymupdf

    # Without the usual flags, ligatures are split, tabs become spaces and images are not decoded.
    flags = pymupdf.TEXT_MEDIABOX_CLIP
    document = pymupdf.open(stream=data, filetype="pdf")
    if document.needs_pass:
        return {"refused": "encrypted PDF"}
    # Repair finds the pages of a file that was cut short, but not all of their text.
    if not document.is_pdf or not len(document) or b"%%EOF" not in data[-65536:]:
        return {"refused": "damaged PDF"}
    if len(document) > MAX_PAGES:
        return {"refused": "PDF too large"}
    pages = []
    characters = 0
    for page in document:
        spans = [
            (span["text"], span["font"], span["size"], span["flags"] & pymupdf.TEXT_FONT_BOLD > 0)
            + (span["bbox"][0], span["bbox"][2], span["origin"][1])
            for block in page.get_text("dict", flags=flags)["blocks"]
            for line in block["lines"]
            if line["dir"][0] > 0.99  # arXiv's stamp, watermarks and axis labels are turned
            for span in line["spans"]
        ]
        characters += sum(len(span[0]) for span in spans)
        if characters > MAX_CHARACTERS:
            return {"refused": "PDF too large"}
        pages.append({"width": page.cropbox.width, "height": page.cropbox.height, "spans": spans})
    return {"pages": pages}


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)  # MuPDF prints its warnings to standard output
        answer.write(json.dumps(_read(sys.stdin.buffer.read())))
