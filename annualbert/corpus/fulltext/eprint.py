"""Open an e-print in memory, whatever it is wrapped in. Names are not trusted: the bytes decide."""

import gzip
import io
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath
from typing import IO

from annualbert.corpus.encoding import encoding_of, is_legacy
from annualbert.corpus.sources.names import paper_id
from annualbert.corpus.tex.mainfile import is_side_name, main_files

MAX_EXPANDED_BYTES = 256 * 2**20
MAX_MEMBERS = 10_000
MAX_NESTING = 4

_LONE_FILE = "main.tex"
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError),
    *(zlib.error, tarfile.TarError, zipfile.BadZipFile),
)
_HTML = re.compile(rb"<(?:!doctype\s+html|html|body)[\s>]", re.I)
_POSTSCRIPT = re.compile(rb"[\s\x04]*%!(?:PS|\s*[\r\n])|\x1b%-12345X")
_INCLUDED_PDF = re.compile(r"\\includepdf\s*(?:\[[^\]]{0,500}\]\s*)?\{\s*([^{}]+?)\s*\}")
_CHARSET = re.compile(
    rb"^[^%\r\n]{0,80}\\usepackage\s*\[(utf8|cp125[012]|koi8-r|cp866|latin[1259]|applemac)\]", re.M
)
_CODECS = {"applemac": "mac_roman", "latin1": "cp1252", "latin9": "iso8859-15"}


class Unusable(Exception):
    """This source gives no text. The message is a fixed phrase that a report can count."""


@dataclass(frozen=True)
class Eprint:
    """A submission's files. Of `main`, `pdf` and `html`, at most one is set."""

    files: dict[str, bytes] = field(default_factory=dict)
    main: list[str] = field(default_factory=list)
    pdf: bytes | None = None
    html: str | None = None


def decode(data: bytes) -> str:
    """With Unix line ends. What inputenc is told holds, unless the file was saved as Unicode."""
    encoding = encoding_of(data)
    if is_legacy(data) and (declared := _CHARSET.search(data)):
        encoding = _CODECS.get(declared[1].decode(), declared[1].decode())
    return data.decode(encoding, "ignore").replace("\r\n", "\n").replace("\r", "\n")


def open_eprint(data: bytes) -> Eprint:
    """Raises Unusable for a source that is withheld, damaged, unsafe or past a limit."""
    try:
        files = _Unpacker().files(data, _LONE_FILE, 0)
    except _DAMAGE as error:
        raise Unusable("damaged archive") from error
    main = main_files(files)
    if any(name.lower().endswith(".cry") for name in files) and not _has_ending(files, main):
        raise Unusable("encrypted")
    if main:
        wrapped = _wrapped_pdf(files, main)
        return Eprint(files, pdf=wrapped) if wrapped else Eprint(files, main)
    contents = sorted(files.values(), key=lambda content: (-len(content), content))
    if pages := [name for name in sorted(files) if _HTML.search(files[name], 0, 2000)]:
        page = max(pages, key=lambda name: (not is_side_name(name), len(files[name])))
        return Eprint(files, html=decode(files[page]))
    if pdfs := [content for content in contents if b"%PDF-" in content[:1024]]:
        return Eprint(files, pdf=pdfs[0])
    if any(_POSTSCRIPT.match(content) for content in contents):
        raise Unusable("PostScript")
    if contents and all(content.lstrip().startswith(b"%auto-ignore") for content in contents):
        raise Unusable("withdrawn")
    return Eprint(files)


def _has_ending(files: dict[str, bytes], main: list[str]) -> bool:
    """False of the macro files that lie readable beside an encrypted paper."""
    return any(re.search(rb"\\end\s*\{document\}|\\bye", files[name]) for name in main)


def _wrapped_pdf(files: dict[str, bytes], main: list[str]) -> bytes | None:
    """The PDF, if the TeX does little else than include it."""
    if not any(b"\\includepdf" in files[name] for name in main):
        return None
    source = re.sub(r"(?<!\\)%.*", "", "\n".join(decode(files[name]) for name in main))
    body = source.rpartition("\\begin{document}")[2]
    if len(body.split()) > 300 or re.search(r"\\(?:input|include)\b", body):
        return None
    names = [posixpath.normpath(name) for name in _INCLUDED_PDF.findall(source)]
    pdfs = [files[file] for name in names for file in (name, f"{name}.pdf") if file in files]
    return max(pdfs, key=len, default=None)


class _Unpacker:
    """Holds the budgets, which all layers of one e-print share."""

    def __init__(self) -> None:
        self._bytes_left = MAX_EXPANDED_BYTES
        self._members_left = MAX_MEMBERS

    def files(self, data: bytes, name: str, depth: int) -> dict[str, bytes]:
        if not _is_archive(data):
            return {name: data}
        if depth >= MAX_NESTING:
            raise Unusable("nested too deeply")
        if data.startswith(_GZIP):
            if _gzip_name(data).lower().endswith(b".cry"):
                raise Unusable("encrypted")
            with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
                inner = self._read(stream)
            if inner[257:262] == b"ustar":
                self._bytes_left += len(inner)  # Its members are counted as they are read.
            return self.files(inner, name, depth + 1)
        files = dict(self._zip(data) if data.startswith(_ZIP) else self._tar(data))
        packed = [member for member in sorted(files) if _is_archive(files[member])]
        if packed and not main_files(files):
            for member in packed:
                files |= self.files(files.pop(member), member.removesuffix(".gz"), depth + 1)
        return files

    def _tar(self, data: bytes) -> Iterator[tuple[str, bytes]]:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:", errors="replace") as archive:
            if _holds_several_papers(archive):
                raise Unusable("tar of several papers")
            for member in archive:
                name = self._admit(member.name)
                if name and member.isfile() and (stream := archive.extractfile(member)):
                    yield name, self._read(stream)

    def _zip(self, data: bytes) -> Iterator[tuple[str, bytes]]:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                name = self._admit(member.filename.replace("\\", "/"))
                if name and not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16):
                    if member.flag_bits & 1:
                        raise Unusable("encrypted")
                    # Only these two are expanded a bounded piece at a time.
                    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise Unusable("damaged archive")
                    with archive.open(member) as stream:
                        yield name, self._read(stream)

    def _admit(self, path: str) -> str | None:
        """The member's plain name, or None if it is no part of the paper."""
        self._members_left -= 1
        if self._members_left < 0:
            raise Unusable("too many files")
        name = posixpath.normpath(path)
        parts = name.split("/")
        if parts[0] in ("", ".."):
            raise Unusable("unsafe path")
        return None if parts[0] in (".", "anc", "__MACOSX") or parts[-1][:2] == "._" else name

    def _read(self, stream: IO[bytes] | gzip.GzipFile) -> bytes:
        whole = io.BytesIO()
        while piece := stream.read(2**20):
            self._bytes_left -= len(piece)
            if self._bytes_left < 0:
                raise Unusable("too large")
            whole.write(piece)
        return whole.getvalue()


def _holds_several_papers(archive: tarfile.TarFile) -> bool:
    """True of a bulk tar, whose papers would otherwise pass for the files of one."""
    papers = set()
    for member in islice(archive, MAX_MEMBERS):
        name = PurePosixPath(member.name)
        if member.isfile() and not name.name.startswith("."):
            if not (paper := paper_id(name)):
                return False
            papers.add(paper.id)
    return len(papers) > 1


def _is_archive(data: bytes) -> bool:
    if data.startswith((_GZIP, _ZIP)):
        return True
    try:  # The tars of the 1990s have no magic number, only a checksum.
        tarfile.TarInfo.frombuf(data[:512], "utf-8", "replace")
    except tarfile.TarError:
        return False
    return True


def _gzip_name(data: bytes) -> bytes:
    has_name_only = len(data) > 10 and data[3] & 0b1100 == 0b1000
    return data[10:300].partition(b"\0")[0] if has_name_only else b""
