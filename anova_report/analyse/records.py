"""What all records share: estimates, tests, and the way to JSON."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from math import isfinite
from typing import Any, TypeVar, cast

import numpy as np

Record = TypeVar("Record")

# A finding is "clear" below this p-value, and intervals cover the matching 95%.
ALPHA = 0.05


def about_rows(default: Any, *, stored: bool = True) -> Any:
    """A field that points at single rows. Plotted points are not `stored` in the results file."""
    return field(default=default, metadata={"about_rows": True, "stored": stored})


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. It is None where the data cannot give it.

    `rows` is the size of the smallest group that the value singles out, if it does. Only a
    private comparison has `withheld` values: those of an earlier run's small groups.
    """

    estimate: float | None = None
    std_error: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    rows: int | None = None
    withheld: bool = False

    @property
    def clear(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA

    def times(self, factor: float) -> "Estimate":
        ends = (self.low, self.high) if factor > 0 else (self.high, self.low)
        estimate, low, high = (each and each * factor for each in (self.estimate, *ends))
        error = self.std_error and self.std_error * abs(factor)
        return replace(self, estimate=estimate, std_error=error, low=low, high=high)


@dataclass(frozen=True)
class Test:
    """A comparison of two models, and its F test where there is one.

    `epsilon`, if there is one, scales both degrees of freedom.
    """

    df: int
    sum_sq: float
    f_value: float | None
    p_value: float | None
    df_residual: float | None = None
    epsilon: float | None = None

    @property
    def clear(self) -> bool:
        return self.passes(ALPHA)

    def passes(self, level: float) -> bool:
        return self.p_value is not None and self.p_value < level


def plain(value: Any) -> Any:
    """A record as strict JSON data. A field called `value` or `test` merges into its row."""
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (tuple, list)):
        return [plain(inner) for inner in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    if not hasattr(value, "__dataclass_fields__"):
        return {key: plain(inner) for key, inner in value.items()}
    row: dict[str, Any] = {}
    for name in _stored_fields(cast(Any, type(value))):
        inner = plain(getattr(value, name))
        if name in ("value", "test") and isinstance(inner, dict):
            row.update(inner)
        else:
            row[name] = inner
    return row


@cache
def _stored_fields(record: Any) -> list[str]:
    return [each.name for each in fields(record) if each.metadata.get("stored", True)]


def without_rows(record: Record) -> Record:
    """The same record without the fields that point at single rows."""
    value: Any = record
    if isinstance(value, tuple):
        return cast(Record, tuple(map(without_rows, value)))
    if not is_dataclass(record):
        return record
    inner = {
        f.name: f.default if f.metadata.get("about_rows") else without_rows(getattr(value, f.name))
        for f in fields(value)
    }
    return cast(Record, replace(value, **inner))
