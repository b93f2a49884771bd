"""Everyday work on Arrow arrays: to and from NumPy and Python, and searches in text."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anova_report.errors import InputError

Array: TypeAlias = Any  # pyarrow ships no type information.
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Lines: TypeAlias = NDArray[np.int64]


def is_text(array: Array) -> bool:
    return bool(pa.types.is_string(array.type) or pa.types.is_large_string(array.type))


def to_mask(array: Array) -> Mask:
    """A boolean Arrow array for NumPy, with null as false."""
    mask: Mask = pc.fill_null(array, False).to_numpy(zero_copy_only=False)
    return mask


def to_floats(array: Array) -> Floats:
    """Numbers, or text that Arrow reads as numbers, with null as NaN."""
    values: Floats = array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return values


def by_distinct(text: Array, convert: Callable[[str], float]) -> Floats:
    """A number for each cell, worked out once for each different one. Null is NaN."""
    coded = text.dictionary_encode()
    values = pa.array(map(convert, coded.dictionary.to_pylist()), pa.float64())
    return to_floats(values.take(coded.indices))


def matches(text: Array, pattern: str) -> Mask:
    return to_mask(pc.match_substring_regex(text, pattern))


def may_hold(text: Array, character: bytes) -> bool:
    """Whether the bytes behind an array hold a character: far quicker than a search by cell."""
    data = text.buffers()[2]
    return data is not None and character in data.to_pybytes()


def among(text: Array, words: Iterable[str]) -> Mask:
    return to_mask(pc.is_in(text, pa.array(list(words), text.type)))


def trimmed(text: Array) -> Array:
    """Text with no spaces around it, numbers in ASCII, and null where nothing is left."""
    text = pc.utf8_trim_whitespace(text)
    if may_hold(text, b"\xef\xbc"):  # The full-width digits of East Asian keyboards start so.
        is_wide = matches(text, r"^[\x{ff0b}-\x{ff19}]+$")
        text = pc.if_else(is_wide, pc.utf8_normalize(text, "NFKC"), text)
    return pc.if_else(pc.equal(text, ""), None, text)


def plain(array: Array) -> Array:
    """An array in the ordinary layout of its values, for which Arrow has every function."""
    if isinstance(array.type, pa.BaseExtensionType):
        if array.type.extension_name == "arrow.uuid":
            return pa.array([value and str(value) for value in array.to_pylist()], pa.string())
        return plain(array.storage)
    if pa.types.is_dictionary(array.type):
        return plain(array.dictionary).take(array.indices)
    if pa.types.is_string_view(array.type) or pa.types.is_null(array.type):
        return array.cast(pa.large_string())
    if pa.types.is_binary(array.type) or pa.types.is_time(array.type):
        try:
            return array.cast(pa.string())
        except pa.ArrowInvalid:
            raise InputError("A column holds bytes that are not UTF-8. Decode it first.") from None
    if pa.types.is_float16(array.type) or pa.types.is_decimal(array.type):
        return array.cast(pa.string()).cast(pa.float64())
    return array


def to_arrow(values: Sequence[Any]) -> Array:
    """Python values as an array. A mixture becomes text, where Arrow would coerce or fail."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {float, int} and float in kinds:
        return pa.array(np.array(values, dtype=np.float64), from_pandas=True)
    if kinds <= {Decimal, float, int} and Decimal in kinds:
        return to_arrow([None if value is None else float(value) for value in values])
    if len(kinds) <= 1 and kinds <= {str, int, bool, date, datetime}:
        try:
            return pa.array(values)
        except OverflowError:
            pass
    return pa.array([None if value is None else _cell_text(value) for value in values], pa.string())


def _cell_text(value: object) -> str:
    """A cell among text, written so that reading it back gives the same value."""
    text = level_text(value)
    # 1.234 could be taken for a thousand and more; 1.2340 cannot.
    return f"{text}0" if isinstance(value, float) and text[-4:-3] == "." else text


def level_text(value: object) -> str:
    """A typed value as the name of a level."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None)).removesuffix(" 00:00:00")
    if isinstance(value, timedelta) and value < timedelta(0):
        return f"-{-value}"
    return str(value)


def level_names(distinct: Array) -> list[str]:
    """The name of each value, or "" where it has none."""
    distinct = plain(distinct)
    if pa.types.is_integer(distinct.type):
        return list(distinct.cast(pa.string()).fill_null("").to_numpy(zero_copy_only=False))
    if pa.types.is_float32(distinct.type):
        distinct = distinct.cast(pa.string()).cast(pa.float64())  # 0.1, not 0.10000000149.
    if not is_text(distinct):
        values = distinct.to_pylist()
        return ["" if value is None or value != value else level_text(value) for value in values]
    text = pc.utf8_trim(pc.utf8_trim_whitespace(distinct), " \0").fill_null("")
    return list(map(partial(unicodedata.normalize, "NFC"), text.to_numpy(zero_copy_only=False)))
