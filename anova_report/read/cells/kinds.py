"""What a column holds, by what its source declares and by its different values."""

from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anova_report.read.arrays import Array, Lines, Mask, among, is_text, matches, plain, to_mask
from anova_report.read.cells import dates, durations, strays, units
from anova_report.read.cells.numbers import MISSING_WORDS, look_like_numbers, plain_numbers
from anova_report.read.cells.rules import ColumnRules

Kind: TypeAlias = Literal["number", "date", "factor"]
# Numbers that are taken for groups, which the report must say.
Assumed: TypeAlias = Literal["measured groups", "unlabelled groups"]

# Past this many, text that is mostly digits is not plausibly a set of groups.
FEW_LEVELS = 20
# Up to this many values such as "10 mg", each used more than once, are the groups of a design.
_FEW_SETTINGS = 6
_ROWS_A_CHOICE = 4


def kind_of_type(type: Array) -> Kind:
    if pa.types.is_date(type) or pa.types.is_timestamp(type):
        return "date"
    numeric = pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_duration(type)
    return "number" if numeric else "factor"


def kind_of(raw: Array, rules: ColumnRules, may_be_groups: bool) -> Kind | Assumed | None:
    """None if no cell has a value."""
    variable, array = rules.variable, plain(raw)
    typed = kind_of_type(array.type)
    if may_be_groups and variable.is_grouped:
        is_bare = variable.measure == "nominal" and not (variable.levels or variable.value_labels)
        # A frame's categories were made groups on purpose, whatever they hold.
        if is_bare and typed == "number" and not pa.types.is_dictionary(raw.type):
            return "unlabelled groups"
        return "date" if typed == "date" else "factor"
    if is_text(array):
        return _kind_of_text(array, rules, may_be_groups)
    is_labelled = may_be_groups and variable.value_labels and variable.measure != "scale"
    if is_labelled and set(rules.codes(array)[0].levels) <= set(rules.labels.values()):
        return "factor"
    return typed


def _kind_of_text(text: Array, rules: ColumnRules, may_be_groups: bool) -> Kind | Assumed | None:
    chose_text = may_be_groups and not rules.variable.untyped
    if chose_text and among(text.drop_null(), MISSING_WORDS).all():
        return "factor"
    if not len(text := rules.present(text).drop_null()):
        return None
    if (
        rules.variable.untyped
        and look_like_numbers(text[:64]).all()
        and plain_numbers(text) is not None
    ):
        return "number"  # The usual case, which needs no search of every cell.
    tally = pc.value_counts(text)
    distinct, counts = tally.field("values"), tally.field("counts").to_numpy()
    # Bands such as 50- and 55- are not negative numbers.
    if may_be_groups and (rules.variable.value_labels or matches(distinct, r"^\d+-$").all()):
        return "factor"
    # Whole numbers were made text on purpose: that is how a frame marks a factor.
    if chose_text and matches(distinct, r"^-?\d+(\.0)?$").all():
        return "factor"
    if _prevail(numeric := look_like_numbers(distinct), counts):
        return "number"
    if _prevail(dates.look_like_dates(distinct), counts):
        return "date"
    measured = numeric | _measurements(distinct)
    if rules.has_named_levels or not _prevail(measured, counts):
        return "factor"
    are_groups = may_be_groups and _are_groups(distinct, counts, measured)
    return "measured groups" if are_groups else "number"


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
