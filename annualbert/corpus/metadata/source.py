"""One unpacked file, as bytes or as text in whichever encoding it was saved."""

import io
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, Any

from annualbert.corpus.encoding import encoding_of
from annualbert.corpus.record import Unreadable
from annualbert.errors import UserError

LONGEST_RECORD = 16_000_000  # characters
TOO_LONG = f"is longer than the limit of {LONGEST_RECORD:,} characters"
HEAD_BYTES = 1 << 20

# A downloader that reserves the whole file first leaves zeros where it stopped.
_HOLE = "\0" * 512
_JSON_LINES = re.compile(r'\A(?:.*\n){0,20}?[ \t]*\{\s*(?:"|\Z)')


class CutShort(UserError):
    """No setting lets it pass: how much is missing cannot be known."""

    def __init__(self, name: str, place: str) -> None:
        super().__init__(
            f"{name} is truncated: it ends inside a record, at {place}. Download or copy it "
            "again. If nothing is missing from it, mend or delete its last record."
        )


class _Text(io.TextIOWrapper):
    file_name = ""

    def read(self, size: int | None = -1) -> str:
        return self._decoded(super().read, size)

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return self._decoded(super().readline, size)

    def _decoded(self, read: Callable[[Any], str], size: int | None) -> str:
        try:
            return read(size)
        except UnicodeDecodeError as error:
            if error.reason.startswith(("unexpected end", "truncated")):
                raise CutShort(self.file_name, "its last character") from None
            place = error.object[max(error.start - 30, 0) : error.end + 30]
            raise UserError(
                f"{self.file_name} starts as {error.encoding}, and is in another encoding at "
                f"{place!r}. Save all of it as UTF-8."
            ) from None


class _Replayed(io.RawIOBase):
    """A stream whose first bytes were already taken to tell its format."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class InputFile:
    """Look at `start` or `head` at will, then read the whole in one way, once."""

    def __init__(self, name: str, stream: IO[bytes], on_disk: bool = False) -> None:
        self.name = name
        self.start = stream.read(HEAD_BYTES)
        self._stream = stream
        self.on_disk = on_disk and stream.seekable()

    def binary(self) -> IO[bytes]:
        return io.BufferedReader(_Replayed(self.start, self._stream), 1 << 16)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Zip and parquet are read from the end, so a packed one goes to a temporary file."""
        if self.on_disk:
            self._stream.seek(0)
            yield self._stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.binary(), copy)
            copy.seek(0)
            yield copy

    @cached_property
    def head(self) -> str:
        """The start of the text, with `\\n` for every line ending."""
        text = self.start.decode(self._encoding, "replace")
        return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")

    def text(self) -> IO[str]:
        text = _Text(self.binary(), self._encoding)
        text.file_name = self.name
        return text

    def tail(self, size: int) -> str:
        """The end of a file on disk that is longer than `size` bytes."""
        end = self._stream.seek(0, io.SEEK_END)
        self._stream.seek((end - size) // 4 * 4)
        # The first bytes carry the byte order.
        text = (self.start[:4] + self._stream.read()).decode(self._encoding, "replace")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def lines(self) -> Iterator[tuple[int, str] | Unreadable]:
        """Numbered lines. One past the limit is set aside without being held in memory."""
        readline = self.text().readline
        number, last = 0, (0, "")
        while line := readline(LONGEST_RECORD + 1):
            number += 1
            if line[-1] == "\0" or _HOLE in line:
                raise CutShort(self.name, f"line {number}, where NUL bytes take the text's place")
            if len(line) <= LONGEST_RECORD or line[-1] == "\n":
                # Files that were joined end to end keep their byte order marks.
                item = number, line.lstrip("\ufeff")
                last = last if line.isspace() else item
                yield item
                continue
            yield self.unreadable(f"line {number}", f"the line {TOO_LONG}", line)
            while line and line[-1] != "\n":
                line = readline(LONGEST_RECORD)
        if _JSON_LINES.match(self.head) and _is_half_an_object(last[1]):
            raise CutShort(self.name, f"line {last[0]}")

    def unreadable(self, place: str, reason: str, text: str) -> Unreadable:
        return Unreadable(self.name, place, encodable(reason), encodable(text[:300].strip()))

    @cached_property
    def _encoding(self) -> str:
        is_cut = len(self.start) == HEAD_BYTES  # and perhaps inside a character
        return encoding_of(self.start.rstrip(bytes(range(128, 256))) if is_cut else self.start)


def _is_half_an_object(line: str) -> bool:
    """Whether a file of JSON lines was cut in this line. One that ends in `}\\n` was not."""
    if not line.lstrip().startswith("{") or (line.endswith("\n") and line.rstrip().endswith("}")):
        return False
    try:
        json.JSONDecoder(strict=False).raw_decode(line.lstrip())
    except (ValueError, RecursionError):
        return True
    return False


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no UTF-8 file can hold."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
