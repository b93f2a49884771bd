"""From bytes to text, and from text to its separator."""

import codecs
import io
import re
import shutil
import tempfile
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import chardet
import clevercsv
import pyarrow as pa

from anova_report.errors import InputError

HEAD_BYTES = 2**19
# Among mostly digits, one Windows code page cannot be told from another, so only one is offered.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# The detector rejects a null, and does not know 1 234,5 as a number when the space is no-break.
_NOISE = str.maketrans("", "", "\0\u00a0\u202f")
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh9": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods) or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (.xls)",
    b"PAR1\x15": "a Parquet file (.parquet)",
    b"$FL2": "an SPSS file (.sav)",
    b"<stata_dta>": "a Stata file (.dta)",
    b"SQLite format 3": "a SQLite database: give sqlite:///FILE and --query",
    b"%PDF": "a PDF",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
}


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
    compression: str | None
    encoding: str
    head: str
    is_small: bool
    copy: Copy | None

    def bytes(self) -> Any:
        return pa.input_stream(str(self.path), compression=self.compression)

    def lines(self) -> IO[str]:
        if self.is_small:
            return io.StringIO(self.head, newline="")
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(self.bytes(), encoding, newline="")


def open_text(file: Path | Copy, name: str, encoding: str | None) -> TextFile:
    path, copy = (file.path, file) if isinstance(file, Copy) else (file, None)
    with path.open("rb") as raw:
        compression = _by_signature(raw.read(4), _COMPRESSIONS)
    with pa.input_stream(str(path), compression=compression) as stream:
        start = stream.read(HEAD_BYTES)
        is_small = not stream.read(1)
    if other := _by_signature(start, _OTHER_FORMATS):
        raise InputError(f"{name} is not delimited text, as its name suggests. It is {other}.")
    encoding = _known(encoding) if encoding else _encoding_of(start, name)
    head = codecs.getincrementaldecoder(encoding)().decode(start, is_small).removeprefix("\ufeff")
    if not is_small:
        head = head[: max(head.rfind("\n"), head.rfind("\r")) + 1]
    return TextFile(path, compression, encoding, head, is_small, copy)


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


def _by_signature(start: bytes, kinds: dict[bytes, str]) -> str | None:
    return next((kind for signature, kind in kinds.items() if start.startswith(signature)), None)


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f'--encoding "{encoding}" is unknown. Try utf-8 or cp1250.') from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _encoding_of(start: bytes, name: str) -> str:
    found = chardet.detect(start, max_bytes=HEAD_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{name} is not text in a usual encoding. If it is text, set --encoding.")
    # Text that starts as ASCII may go on as UTF-8.
    return _known(found["encoding"].replace("ascii", "utf-8"))
