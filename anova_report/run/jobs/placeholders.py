"""What {period}, {previous_period}, {date} and {group} stand for in paths and titles."""

import hashlib
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta

from anova_report.errors import InputError

NAMES = ("period", "previous_period", "date", "group")
INDEX = "index"

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def used(*templates: str | None) -> set[str]:
    return {name for template in templates for name in _PLACEHOLDER.findall(template or "")}


def fill(template: str, values: Mapping[str, str]) -> str:
    """Fill the placeholders that have a value, and leave all other braces alone."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)


def previous_period(period: str) -> str:
    """The year, quarter, month, ISO week or day before this one, spelt in the same way."""
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{4}", period):
            return f"{int(period) - 1:04}"
        if match := re.fullmatch(r"(\d{4})(-?[Qq])([1-4])", period):
            year, quarter = divmod(int(match[1]) * 4 + int(match[3]) - 2, 4)
            return f"{year:04}{match[2]}{quarter + 1}"
        if match := re.fullmatch(r"(\d{4})(-?)(\d\d)", period):
            day = date(int(match[1]), int(match[3]), 1) - timedelta(days=1)
            return f"{day.year:04}{match[2]}{day.month:02}"
        if match := re.fullmatch(r"(\d{4})(-?[Ww])(\d\d)", period):
            day = date.fromisocalendar(int(match[1]), int(match[3]), 1) - timedelta(days=1)
            return f"{day.isocalendar().year:04}{match[2]}{day.isocalendar().week:02}"
        if match := re.fullmatch(r"\d{4}(-?)\d\d\1\d\d", period):
            day = date.fromisoformat(period) - timedelta(days=1)
            return day.isoformat().replace("-", match[1])
    raise InputError(
        f'Cannot tell which period comes before "{period}", to fill {{previous_period}}. '
        "Write the period like 2026, 2026-Q4, 2026-11, 2026-W47 or 2026-11-30."
    )


def periods(given: str) -> list[str]:
    """Those of a range like 2026-01..2026-11, oldest first. Any other text is one period."""
    if not (ends := re.fullmatch(r"(\d{4}[\dQqWw-]*)\.\.(\d[\dQqWw-]*)", given)):
        return [given]
    first, found = ends[1], [ends[2]]
    with suppress(InputError):
        while len(found[-1]) == len(first) and found[-1] > first:
            found.append(previous_period(found[-1]))
    if found[-1] != first:
        raise InputError(
            f'Cannot count the periods in "{given}". Write the earlier one first, and both in the '
            "same way, like 2026-01..2026-11."
        )
    return found[::-1]


def file_names(groups: Iterable[str]) -> dict[str, str]:
    """For each group, a name that is safe in a path and unique even where case is ignored.

    A name that had to change gets a digest of the original, so it is the same from run to run
    and never passes to another group, whose report would then compare with the wrong past.
    """
    slugs = {group: _slug(group) for group in groups}
    claims = Counter([INDEX, *(slug.casefold() for slug in slugs.values())])
    return {
        group: slug
        if slug == group.replace(" ", "-") and claims[slug.casefold()] == 1
        else f"{slug}~{hashlib.sha256(group.encode()).hexdigest()[:10]}"
        for group, slug in slugs.items()
    }


def _slug(group: str) -> str:
    encoding = sys.getfilesystemencoding()
    composed = unicodedata.normalize("NFC", group).encode(encoding, "replace").decode(encoding)
    slug = re.sub(r"[^\w.-]+", "-", composed)[:48].strip(".-") or "group"
    return f"_{slug}" if _DEVICES.match(slug) else slug
