"""Which files of an e-print are the paper."""

import json
import posixpath
import re

_NOT_TEX = frozenset(
    {"bib", "bbl", "bst", "cls", "sty", "clo", "cfg", "def", "fd", "dtx", "ins", "rtx", "aux"}
    | {"log", "toc", "out", "blg", "json", "xxx", "md", "mf", "mp", "bak", "pdf_tex", "pstex_t"}
    | {"ps", "eps", "pdf", "png", "jpg", "jpeg", "gif", "svg", "fig", "html", "htm", "cry"}
)
_COMMENT = re.compile(rb"(?<!\\)%[^\r\n]*")
_IGNORED = re.compile(rb"%auto-(?:ignore|include)|\\input\s+texinfo")
# A page keeps each formula's TeX, and a dump each abstract's, and neither is a source.
_OTHER_MARKUP = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<(?:!doctype\s+html|html|\?xml|!--)|\[?\s*\{\s*\"\w+\"\s*:)", re.I
)
_CLASS = re.compile(rb"\\document(?:class|style)\s*(?:\[[^\]]{0,2000}\]\s*)?\{\s*([^}\s]*)")
_BODY = re.compile(rb"\\begin\s*\{document\}")
_PLAIN_END = re.compile(rb"\\input\s*amstex|\\(?:end(?![ \t]*\{)|bye|enddocument)(?![A-Za-z])")
_ANY_TEX = re.compile(rb"\\(?:def|font|input|magnification|section|begin|centerline)(?![A-Za-z])")
_INPUT = re.compile(rb"\\(?:input|include|subfile)(?![A-Za-z])\s*\{?\s*([^\s{}\\]+)")
_TITLE = re.compile(rb"\\title[^{]{0,80}\{(.{0,160})", re.S)
_SIDE_NAME = re.compile(
    r"supp|appendi|(?<![a-z])(?:s[im]|som|esm)(?![a-z])|cover|respon|reply|rebut|readme", re.I
)
_SIDE_TITLE = re.compile(rb"supplement(?:a|[^a-z])|supporting\s+(?:inf|mat|onl)|response\s+to\s+r")
_TEMPLATE = re.compile(r"templ|sample|example|guide|instruct|bare_|natbib|natnotes", re.I)
_SIDE_CLASSES = (b"standalone", b"subfiles", b"letter", b"beamer", b"ltxdoc")


def main_files(files: dict[str, bytes]) -> list[str]:
    """The top-level files that 00README names, or else the one most like a paper."""
    named, ignored = _directives(files)
    if named:
        return named
    sources = {
        name: _COMMENT.sub(b"", data)
        for name, data in sorted(files.items())
        if name not in ignored and _could_be_tex(name, data)
    }
    kinds = {name: kind for name, source in sources.items() if (kind := _kind(source))}
    if len(kinds) < 2:
        return list(kinds)
    inputs = {name: _inputs(source, sources) - {name} for name, source in sources.items()}
    included = set().union(*inputs.values())

    def rank(name: str) -> tuple[int, ...]:
        whole = b"\n".join(sources[part] for part in [name, *sorted(inputs[name])])
        title = _TITLE.search(whole)
        stem = posixpath.splitext(name)[0]
        return (
            _kind(whole),
            name not in included,
            not (is_side_name(stem) or (title and _SIDE_TITLE.search(title[1].lower()))),
            f"{stem}.bbl" in files,
            not _TEMPLATE.search(stem),
            b"abstract" in whole.lower(),
            "/" not in name,
            len(whole),
        )

    return [max(sources, key=rank)]


def is_side_name(name: str) -> bool:
    """Whether a file is named as a supplement, an appendix or a letter would be."""
    return _SIDE_NAME.search(name) is not None


def input_names(source: bytes) -> list[str]:
    """The files that a source asks for outside its comments, as it spells them."""
    return [found.decode("latin-1") for found in _INPUT.findall(_COMMENT.sub(b"", source))]


def _directives(files: dict[str, bytes]) -> tuple[list[str], set[str]]:
    usages: list[tuple[str, str]] = []
    if "00README.json" in files:
        try:
            listed = json.loads(files["00README.json"])["sources"]
            usages = [(str(s["filename"]), s.get("usage", "toplevel")) for s in listed]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            pass  # The files themselves still show which is the paper.
    if not usages:
        lines = files.get("00README.XXX", b"").decode("utf-8-sig", "replace").splitlines()
        usages = sorted((words[0], words[1]) for words in map(str.split, lines) if len(words) > 1)
    top = [posixpath.normpath(n) for n, usage in usages if usage in ("toplevel", "toplevelfile")]
    return (
        [name for name in dict.fromkeys(top) if name in files and _could_be_tex(name, files[name])],
        {posixpath.normpath(name) for name, usage in usages if usage == "ignore"},
    )


def _could_be_tex(name: str, data: bytes) -> bool:
    head = data[:1000]
    return not (
        posixpath.splitext(name)[1][1:].lower() in _NOT_TEX
        or head.startswith((b"%!PS", b"%PDF"))
        or _OTHER_MARKUP.match(head)
        or head.count(b"\0") > 3
        or _IGNORED.search(b"\n".join(head.splitlines()[:10]))
    )


def _kind(source: bytes) -> int:
    """From 0 for no TeX at all to 5 for a whole LaTeX document."""
    declared = _CLASS.search(source)
    if declared and declared[1] in _SIDE_CLASSES:
        return 2
    if _BODY.search(source):
        return 5 if declared else 4
    if declared or _PLAIN_END.search(source):
        return 3
    return 1 if _ANY_TEX.search(source) else 0


def _inputs(source: bytes, sources: dict[str, bytes]) -> set[str]:
    names = set(map(posixpath.normpath, input_names(source)))
    return {file for name in names for file in (name, f"{name}.tex") if file in sources}
