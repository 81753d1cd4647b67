"""The paper's route from LaTeX to text: LaTeXML, confined and under limits, and then its HTML."""

import errno
import os
import re
import shutil
import tempfile
from functools import cache
from pathlib import Path, PurePosixPath

from annualbert.corpus.fulltext.eprint import Eprint, Unusable, decode
from annualbert.corpus.fulltext.html import MAX_CHARACTERS, html_paragraphs
from annualbert.corpus.fulltext.limited import run_limited
from annualbert.errors import UserError

MAX_MEMORY_BYTES = 4 * 2**30

# Formulas become markers and pictures are dropped, so neither is worked on.
_OPTIONS = (
    *("--quiet", "--format=html5", "--noparse", "--nocomments", "--nodefaultresources"),
    *("--nographicimages", "--nopictureimages", "--nosvg", "--timeout=0", "--expire=-1"),
)
_PERL = (".ltxml", ".latexml", ".pm", ".pl")
_NOT_PROSE = (".bib", ".eps", ".ps", ".pdf", ".png", ".jpg", ".jpeg", ".gif")
_INPUT_ENCODING = re.compile(r"\[[\w, -]{1,40}\](?=\s*\{inputenc\})")
_PROBE = b"\\documentclass{article}\\begin{document}The converter works.\\end{document}"
_PROBE_SECONDS = 300
_INSTEAD = "or use the fast route, which needs no TeX."


def latexml_paragraphs(eprint: Eprint, seconds: float) -> list[str]:
    """The e-print's prose. Its top-level files share the time limit equally."""
    require_latexml()
    if not eprint.main:
        raise Unusable("no main file")
    pages = [_convert(eprint.files, main, seconds / len(eprint.main)) for main in eprint.main]
    return [paragraph for page in pages for paragraph in html_paragraphs(page)]


def require_latexml() -> None:
    """Raise UserError unless LaTeXML converts a small paper here, and does so confined."""
    program = shutil.which("latexmlc")
    if program is None:
        raise UserError(
            "LaTeXML is not installed: there is no latexmlc on the PATH. "
            f"Install it (`apt install latexml`), {_INSTEAD}"
        )
    _probe(program)


@cache
def _probe(program: str) -> None:
    try:
        _convert({"probe.tex": _PROBE}, "probe.tex", _PROBE_SECONDS)
    except Unusable as error:
        raise UserError(
            f"{program} cannot convert a one-line paper ({error}). "
            f"Reinstall LaTeXML (`apt install --reinstall latexml`), {_INSTEAD}"
        ) from error


def _convert(files: dict[str, bytes], main: str, seconds: float) -> str:
    with tempfile.TemporaryDirectory(prefix="annualbert-latexml-") as name:
        folder = Path(name)
        _write_sources(files, folder / "source")
        # As at arXiv, the paper is compiled from the root. The fixed name cannot be taken for an
        # option, a URL or a file of another type.
        start = folder / "source" / "annualbert-main.tex"
        start.write_bytes(_as_utf8(files[main]))
        paths = [f"--path={folder / 'source' / PurePosixPath(main).parent}"]
        page = folder / "paper.html"
        try:
            finished = run_limited(
                ["latexmlc", *_OPTIONS, *paths, f"--destination={page}", str(start)],
                seconds=seconds,
                memory_bytes=MAX_MEMORY_BYTES,
                folder=folder,
                environment=_environment(folder),
            )
        except TimeoutError:
            raise Unusable("LaTeXML time limit") from None
        if not finished.stdout.startswith(b"confined\n"):
            raise UserError(
                "LaTeXML cannot be confined on this machine, so an e-print could read your files. "
                "It needs Linux 5.13 or later with Landlock enabled, on x86-64 or ARM64, and a "
                f"latexmlc that is LaTeXML's own Perl script. Run on such a machine, {_INSTEAD}"
            )
        if finished.returncode or not page.is_file():
            raise Unusable("LaTeXML failed")
        if page.stat().st_size > MAX_CHARACTERS:
            raise Unusable("HTML too large")
        return decode(page.read_bytes())


def _write_sources(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir()
    for name, content in files.items():
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise Unusable("unsafe path")
        if name.lower().endswith(_PERL + _NOT_PROSE):
            continue
        try:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(_as_utf8(content))
        except (FileExistsError, NotADirectoryError, IsADirectoryError, ValueError):
            raise Unusable("unsafe path") from None
        except OSError as error:
            # A full disk is no fault of the paper's, and must not be recorded as one.
            if error.errno != errno.ENAMETOOLONG:
                raise
            raise Unusable("unsafe path") from None


def _as_utf8(source: bytes) -> bytes:
    """LaTeXML loses the accents of an encoding that the paper does not declare."""
    return _INPUT_ENCODING.sub("[utf8]", decode(source)).encode("utf-8", "replace")


def _environment(folder: Path) -> dict[str, str]:
    perl_libraries = filter(None, [str(Path(__file__).parent), os.environ.get("PERL5LIB")])
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "PERL5LIB": os.pathsep.join(perl_libraries),
        "PERL5OPT": "-MConfinedLaTeXML",
        "PERL_HASH_SEED": "0",
        "HOME": str(folder),
        "TMPDIR": str(folder),
    }
