"""A job's [checks]: limits that a report should keep, and a sentence for each that it breaks."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from anova_report.errors import InputError
from anova_report.options import require_known

_SHARES = ("max_dropped_share", "min_r_squared")


@dataclass(frozen=True, kw_only=True)
class Checks:
    min_rows: float | None = None
    max_dropped_share: float | None = None
    min_r_squared: float | None = None
    max_vif: float | None = None
    max_age_days: float | None = None
    max_unusual: float | None = None

    @classmethod
    def from_table(cls, table: object) -> Self:
        if not isinstance(table, dict):
            raise InputError(f'"checks" takes a table, under the heading [checks], not {table!r}.')
        require_known("check", table, vars(cls()))
        for name, limit in table.items():
            share = name in _SHARES
            if type(limit) not in (int, float) or not 0 <= limit <= (1 if share else math.inf):
                wanted = "a share from 0 to 1, such as 0.05" if share else "a number, 0 or more"
                raise InputError(f'The check "{name}" takes {wanted}, not {limit!r}.')
        return cls(**table)

    def of_files(self, files: Sequence[Path]) -> Iterator[str]:
        """The failures of the data's files. The newest of them dates the data."""
        if self.max_age_days is not None and files:
            days = (time.time() - max(file.stat().st_mtime for file in files)) / 86_400
            yield from self._judge("max_age_days", "the data last changed", days, " days ago")

    def of_results(self, results: Mapping[str, Any]) -> Iterator[str]:
        """Several outcomes share their rows, and each has a model of its own."""
        yield from self._of_rows(results["rows"])
        for one in results.get("outcomes", [results]):
            name = "" if one is results else f"{one['response']['name']}: "
            yield from (name + failure for failure in self._of_model(one))

    def _of_rows(self, rows: Mapping[str, Any]) -> Iterator[str]:
        yield from self._judge("min_rows", "only", rows["used"], " rows were used")
        # Rows that `where` leaves out were never wanted, so they are not lost.
        aside = rows.get("set_aside", 0)
        lost = rows["dropped"] + aside
        selected = rows["used"] + lost
        told = f"{lost:,} of {selected:,} rows were dropped{' or set aside' if aside else ''}"
        yield from self._judge("max_dropped_share", f"{told}, a share of", lost / selected)

    def _of_model(self, results: Mapping[str, Any]) -> Iterator[str]:
        for fit in results.get("audit") or [results["overall"]]:
            # An audit makes a formula's other fits to show how they go wrong.
            if fit.get("kind", "column") in ("column", "least squares"):
                name = f"R² of {fit['predicted']}" if "predicted" in fit else "R²"
                value = math.nan if fit["r_squared"] is None else fit["r_squared"]
                yield from self._judge("min_r_squared", f"{name} is", value)
        terms = results.get("collinearity") or ()
        if vifs := {term["term"]: term["vif"] or math.inf for term in terms}:
            worst = max(vifs, key=vifs.__getitem__)
            told = f"the variance inflation factor of {worst} is"
            yield from self._judge("max_vif", told, vifs[worst])
        flags = (results.get("trend") or {}).get("flags", 0)
        figures = " figure is" if flags == 1 else " figures are"
        yield from self._judge("max_unusual", "", flags, f"{figures} unusual for this period")

    def _judge(self, name: str, before: str, value: float, after: str = "") -> Iterator[str]:
        """The failure, if the check is asked for and the value is beyond it, or is undefined."""
        limit, side = getattr(self, name), "least" if name.startswith("min") else "most"
        if limit is not None and not (value >= limit if side == "least" else value <= limit):
            finding = f"{before} {_beside(value, limit)}{after}".strip()
            yield f"Check failed: {finding}, and the job asks for at {side} {limit:,} ({name})."


def _beside(value: float, limit: float) -> str:
    """A count in full, and else three digits, or as many as keep it on its side of the limit."""
    if isinstance(value, int):
        return f"{value:,}"
    if not math.isfinite(value):
        return "infinite" if value > 0 else "undefined"
    roundings = (float(f"{value:.{digits}g}") for digits in range(3, 18))
    rounded = next(each for each in roundings if (each - limit) * (value - limit) > 0)
    return f"{rounded:,}".removesuffix(".0").replace("-", "−")
