"""What the results say about the errors that the findings rest on."""

from dataclasses import dataclass
from typing import Literal

from anova_report.analyse.described.variables import Change
from anova_report.analyse.records import Estimate

ErrorKind = Literal[
    "classical", "hc0", "hc1", "hc2", "hc3", "cluster", "cr2", "serial", "nested", "strata", "mixed"
]
Why = Literal["asked", "formula", "survey weights", "column", "nested", "cells", "order", "spread"]


@dataclass(frozen=True)
class Units:
    """Rows that belong together: those alike in all the `columns`, or with none, neighbours.

    `rows_each` is the mean. `paired` units each have one row for every condition. `constant`
    names the predictors that never vary within a unit. `correlation` is that of two residuals
    of one unit, or of two neighbours. `repeated` are the factors of repeated measures.
    """

    columns: tuple[str, ...]
    count: int
    rows_each: float
    equal_sizes: bool = False
    paired: bool = False
    constant: tuple[str, ...] = ()
    correlation: float | None = None
    repeated: tuple[str, ...] = ()


@dataclass(frozen=True)
class OtherReading:
    """A finding as it would be under other errors. `value` is its first effect, if it has one."""

    term: str
    p_value: float | None
    clear: bool
    effect: Estimate | None


@dataclass(frozen=True)
class Doubt:
    """A tie between rows that the findings do not allow for, and those that it would change."""

    units: Units
    changed: tuple[OtherReading, ...]


@dataclass(frozen=True)
class WithinAndAcross:
    """One change's effect among the rows of a unit, and from one unit's mean to another's.

    With too few units, the second is unknown.
    """

    term: str
    change: Change
    within: Estimate
    across: Estimate
    p_value: float | None
    opposite: bool

    def is_slight_within(self, pooled: float) -> bool:
        """Whether the whole interval within units falls short of a third of the pooled effect."""
        ends = self.within.low, self.within.high
        return all(end is not None and 3 * end * pooled < pooled**2 for end in ends)


@dataclass(frozen=True)
class Errors:
    """`kind` is what findings, means and comparisons rest on, and `why` is None if classical.

    `column` is the units' column, or their columns joined by a colon. Types I to III and the
    coefficients have errors of kind `tables`, on `df` degrees of freedom unless a row has its own.
    `fitted_units` are the terms whose levels are blocks or subjects, not conditions.
    """

    kind: ErrorKind
    df: int
    full_leverage_rows: int
    tables: ErrorKind = "classical"
    why: Why | None = None
    by_checks: bool = False
    column: str | None = None
    units: Units | None = None
    weights: str | None = None
    fitted_units: tuple[str, ...] = ()
    doubt: Doubt | None = None
    within_and_across: tuple[WithinAndAcross, ...] = ()

    @property
    def allow_for_runs(self) -> bool:
        """Strata and random terms take a group's rows as equally alike, bar repeated measures."""
        return bool(self.units and (self.why != "formula" or self.units.repeated))

    def allow_for(self, check: str) -> bool:
        if check == "dependence":
            return self.allow_for_runs and self.kind != "mixed"
        return check == "spread" and self.kind not in ("classical", "nested", "strata", "mixed")
