"""From bytes to text, and from text to its separator."""

import codecs
import io
import re
import shutil
import tempfile
import weakref
from dataclasses import dataclass
from functools import partial
from itertools import chain, filterfalse
from pathlib import Path
from typing import IO, Any

import chardet
import clevercsv
import pyarrow as pa

from anova_report.errors import InputError

HEAD_BYTES = 2**19
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (*(f"cp{number}" for number in range(1250, 1258)), "cp932", "koi8-r")
# A few names tell code pages apart poorly, so Windows-1252 is the only one that is read unasked.
# It, or a page that gives the same text, must have this share of the best score.
_LEAST_SHARE = 0.45
_TURKISH = "cp1254"  # So like Windows-1252 that it comes first only for its own letters.
# Cells of plain ASCII, also if padded with nulls, would make any code page look Western.
_ASCII_CELLS = re.compile(rb"(?<![^,;\t\r\n])[\x01-\x7f]*(?:(?<=\w\w)\0+)?(?:[,;\t\r\n]|\Z)")
# The detector rejects a null, and does not know 1 234,5 as a number when the space is no-break.
_NOISE = str.maketrans("", "", "\0\u00a0\u202f")


class Copy:
    """A temporary file of a stream that can be read only once. It goes when this object does."""

    def __init__(self, stream: IO[bytes]) -> None:
        with tempfile.NamedTemporaryFile(delete=False) as file:
            self.path = Path(file.name)
            weakref.finalize(self, self.path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, file)


@dataclass(frozen=True)
class TextFile:
    """`head` is the start of the text in whole lines, and all of it if `is_small`."""

    path: Path
    encoding: str
    head: str
    is_small: bool
    copy: Copy | None

    def bytes(self) -> Any:
        return pa.input_stream(str(self.path))

    def lines(self) -> IO[str]:
        if self.is_small:
            return io.StringIO(self.head, newline="")
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(self.bytes(), encoding, newline="")


def open_text(file: Path | Copy, name: str, encoding: str | None) -> TextFile:
    path, copy = (file.path, file) if isinstance(file, Copy) else (file, None)
    with pa.input_stream(str(path)) as stream:
        start, more = stream.read(HEAD_BYTES), stream.read(HEAD_BYTES)
        is_small = not more
        blocks = chain([start, more], iter(partial(stream.read, HEAD_BYTES), b""))
        if encoding:
            encoding = _known(encoding)
        else:
            encoding = _encoding_of(next(filterfalse(bytes.isascii, blocks), start), name)
    head = codecs.getincrementaldecoder(encoding)().decode(start, is_small).removeprefix("\ufeff")
    if not is_small:
        head = head[: max(head.rfind("\n"), head.rfind("\r")) + 1]
    return TextFile(path, encoding, head, is_small, copy)


def separator_of(head: str, given: str | None) -> str:
    """The separator; a space stands for any run of spaces."""
    if given is not None:
        separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(given, given)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
            raise InputError(f'--separator must be one character, "tab" or "space", not "{given}".')
        return separator
    if declared := re.match(r'"?sep=([\t -~])', head, re.IGNORECASE):
        return declared[1]
    sample = "\n".join(filter(str.strip, head[:30_000].translate(_NOISE).splitlines()[:80]))
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|", " "])
    return (dialect and dialect.delimiter) or ","


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f'--encoding "{encoding}" is unknown. Try utf-8 or cp1250.') from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _encoding_of(sample: bytes, name: str) -> str:
    guesses = chardet.detect_all(
        _ASCII_CELLS.sub(b"", sample),
        ignore_threshold=True,
        compat_names=False,
        include_encodings=_UNICODE + _CODE_PAGES,
    )
    best = guesses[0]
    if best["encoding"] is None:
        raise InputError(
            f"{name} is not delimited text, but {best['mime_type']}. Give it the suffix of its "
            "format, such as .xlsx or .csv.gz. If it is text, set --encoding."
        )
    if best["encoding"] in _UNICODE:
        return _known(best["encoding"].replace("ascii", "utf-8"))
    western = sample.decode("cp1252", "replace")
    least = best["confidence"] * (1 if best["encoding"] == _TURKISH else _LEAST_SHARE)
    likely = (each for each in guesses if each["confidence"] >= least)
    if all(sample.decode(str(each["encoding"]), "replace") != western for each in likely):
        raise InputError(
            f"{name} is not in UTF-8, and does not seem to be in Windows-1252. Save it as UTF-8, "
            "or name its encoding with --encoding: cp1250 (Central Europe), cp1251 (Cyrillic), "
            "cp1253 (Greek), cp1254 (Turkish), gbk, shift_jis, or cp1252 if it is that after all."
        )
    return "cp1252"
