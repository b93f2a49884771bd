"""What a column of text holds, by its different values and how often each occurs."""

from typing import Literal

import numpy as np
import pyarrow as pa

from anova_report.read.arrays import Array, Lines, Mask, matches, to_mask
from anova_report.read.cells import dates, durations, strays, units
from anova_report.read.cells.numbers import look_like_numbers

# Past this many, text that is mostly digits is not plausibly a set of groups.
FEW_LEVELS = 20
# Up to this many values such as "10 mg", each used more than once, are the groups of a design.
_FEW_SETTINGS = 6
_ROWS_A_CHOICE = 4


def kind_of_text(
    distinct: Array, counts: Lines, may_be_groups: bool
) -> Literal["number", "date", "factor", "measurements", "measured groups"]:
    numeric = look_like_numbers(distinct)
    if may_be_groups and matches(distinct, r"^\d+-$").all():
        return "factor"  # Bands such as 50- and 55-, not negative numbers.
    if _prevail(numeric, counts):
        return "number"
    if _prevail(dates.look_like_dates(distinct), counts):
        return "date"
    measured = numeric | _measurements(distinct)
    if not _prevail(measured, counts):
        return "factor"
    return (
        "measured groups"
        if may_be_groups and _are_groups(distinct, counts, measured)
        else "measurements"
    )


def _are_groups(distinct: Array, counts: Lines, measured: Mask) -> bool:
    """The doses of a design, or a question's choices, such as "5 hours" and "10 or more"."""
    if len(counts) <= min(_FEW_SETTINGS, counts.sum() / 2):
        return True
    others = distinct.filter(pa.array(~measured & (counts > 1))).to_pylist()
    has_choice = not all(map(strays.looks_missing, others))
    return has_choice and bool(len(counts) <= min(FEW_LEVELS, counts.sum() / _ROWS_A_CHOICE))


def _measurements(distinct: Array) -> Mask:
    """Times, limits and numbers with a unit, but not such levels as "1 Low" and "2 High"."""
    found = units.split_units(distinct)[1]
    unit, count = units.commonest_unit(found)
    with_unit = to_mask(found.is_valid())
    if not units.is_symbol(unit) and 2 * count <= with_unit.sum() + 1:
        with_unit = np.zeros(len(distinct), dtype=bool)
    return with_unit | durations.look_like_times(distinct) | matches(distinct, r"^[<≤] ?[\d.,]+$")


def _prevail(fitting: Mask, counts: Lines) -> bool:
    """Whether the fitting values make up half of the different values, or half of the rows."""
    return bool(fitting.mean() >= 0.5 or 2 * counts[fitting].sum() >= counts.sum())
