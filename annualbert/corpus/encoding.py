"""The encoding in which a file was saved."""

import chardet

_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Among all that chardet knows, a few accents in English pass for Baltic or Polish letters.
_LEGACY = ["cp1252", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "cp949"]
_ASCII = bytes(range(128))


def is_legacy(start: bytes) -> bool:
    """Whether most bytes outside ASCII are not valid UTF-8.

    One stray byte is not enough: chardet would name an encoding that garbles all the rest.
    """
    strays = len(start) - len(start.decode(errors="ignore").encode())
    return 2 * strays > len(start.translate(None, _ASCII))


def encoding_of(start: bytes) -> str:
    """UTF-8 unless chardet is sure of another, so that a reader stops at a stray byte."""
    legacy = is_legacy(start)
    if not (legacy or b"\0" in start):
        return "utf-8-sig"
    found = chardet.detect(
        start, include_encodings=_WIDE + _LEGACY, max_bytes=len(start) + 1, compat_names=False
    )
    name = str(found["encoding"])
    is_sure = legacy and (name == "cp1252" or found["confidence"] > 0.1)
    return name if name in _WIDE or (name in _LEGACY and is_sure) else "utf-8-sig"
