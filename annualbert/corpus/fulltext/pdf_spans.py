"""A program, the only one to load PyMuPDF: a PDF in; "ready" and then its runs of text out."""

import json
import os
import sys
from typing import Any

import pymupdf

MAX_PAGES = 1000
MAX_CHARACTERS = 5_000_000


def _run(span: dict[str, Any]) -> tuple[str, str, float, bool, float, float, float]:
    text = ""
    edge = 0.0
    for glyph in span["chars"]:
        # MuPDF sees no space after a ligature, and would give "offthe".
        if text[-1:] >= "ﬀ" and glyph["bbox"][0] - edge > 0.15 * span["size"]:
            text += " "
        text += glyph["c"]
        edge = glyph["bbox"][2]
    bold = span["flags"] & pymupdf.TEXT_FONT_BOLD > 0
    left, _, right, _ = span["bbox"]
    return text, span["font"], span["size"], bold, left, right, span["origin"][1]


def _read(data: bytes) -> dict[str, Any]:
    # Unlike the usual flags, these leave images undecoded.
    flags = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_LIGATURES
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
    for page in document.pages():
        spans = [
            _run(span)
            for block in page.get_text("rawdict", flags=flags)["blocks"]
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
        print("ready", file=answer, flush=True)
        answer.write(json.dumps(_read(sys.stdin.buffer.read())))
