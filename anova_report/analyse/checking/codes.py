"""Whole numbers that were fitted as a slope but seem to be labels for groups.

The means of a real amount follow a smooth curve, and those of a label jump about.
Where the means cannot tell, as with three values or no differences, the column's name is heard.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np
from scipy import special

from anova_report.analyse.checking.diagnostics import BEYOND_CHANCE
from anova_report.analyse.checking.measured import Gain, Measured, basis_of
from anova_report.analyse.checking.retold import Retold
from anova_report.analyse.checking.variants import Variants
from anova_report.analyse.described.data import Mistake
from anova_report.analyse.described.variables import Variable
from anova_report.analyse.records import Test
from anova_report.design.expressions import Expression, Floats
from anova_report.design.formula import Part, Term
from anova_report.fit.grouping import sum_by
from anova_report.fit.linear import independent, lengths, remainder

_MOST_GROUPS, _FEW_GROUPS = 500, 100
_ROWS_A_GROUP = 3
_MANY_VALUES = 10
_TOO_FEW_FOR_A_CURVE = 4
_LEAST_SHARE = 0.02
_TOO_EQUAL = 0.01
_ENOUGH_TO_LINE_UP, _IN_LINE = 7, 0.8
# Von Neumann's ratio is near 2 for means in no order, and near 0 for a smooth curve.
_JUMPY = 1.0
# The share of the differences between the means that a line and one bend must leave.
_ROUGH_SHARE = 0.25
_GROUP_WORD = re.compile(
    "arm|batch|block|brand|breed|category|city|clinic|code|colou?r|condition|country|county|"
    "department|diet|district|ethnicity|group|hospital|id|industry|location|machine|method|"
    "occupation|operator|origin|participant|patient|plot|product|race|region|religion|school|"
    "sector|site|species|state|subject|supplier|treat|treatment|trt|type|variety"
)
# Times and doses are set in equal numbers too, and are meant as amounts.
_AMOUNT_WORD = re.compile(
    "(age|day|dose|hour|minute|month|period|quarter|round|session|t|time|trial|visit|wave|week|"
    "year|yr)s?"
)


@dataclass(frozen=True)
class Label:
    """What a number explains as groups, after the other terms, beside what it does as a slope.

    `term` names its finding. Both shares are of the outcome's total variation. It is `sure` if
    its means show it to be a label, and else only its name or numbering suggests so. A few
    groups are `retold` as such, which is true even if the numbers are amounts.
    """

    term: str
    variable: str
    groups: int
    test: Test
    share: float
    slope_share: float
    sure: bool
    retold: Retold | None


def whole_slopes(variants: Variants, skipped: Collection[str]) -> list[Variable]:
    """Someone who also takes a column's square or log means it as a number."""
    columns = variants.reader.source.columns
    return [
        variable
        for name, variable in variants.effects.profiles.variables.items()
        if [part.expression.column for part in variable.parts] == [name]
        and columns[name].kind == "number"
        and not variable.levels
        and variable.summary.low.is_integer()
        and name not in skipped
    ]


def labels(
    sample: Measured, slopes: list[Variable], variants: Variants, tied: bool
) -> Iterator[Label]:
    for variable in slopes:
        word = _last_word(variable.name)
        groups = None if _AMOUNT_WORD.fullmatch(word) else _off_the_line(sample, variable.name)
        if groups and (is_named_as_groups(variable.name) or groups.jump(tied)):
            yield from filterfalse(are_in_line, _as_groups(variable, variants, sure=True))


@dataclass(frozen=True)
class _Groups:
    """Each value's mean, adjusted for the other terms, and the `variance` of a row about it."""

    values: Floats
    means: Floats
    weights: Floats
    variance: float
    df: int

    def jump(self, tied: bool) -> bool:
        """Where rows are `tied` in units, so do the means of any amount that describes a unit."""
        count, steps, roots = len(self.values), np.diff(self.means), np.sqrt(self.weights)
        running = (np.diff(self.values) == 1).all()
        numbered = running and self.values[0] in (0, 1)
        planned = running or count >= _MANY_VALUES or self.weights.max() <= 2 * self.weights.min()
        if (steps > 0).all() or (steps < 0).all() or not (numbered if tied else planned):
            return False
        # So few means fit some curve whatever they are.
        if count <= _TOO_FEW_FOR_A_CURVE and numbered and self.values[0] == 1:
            return True
        smooth = basis_of(roots[:, None] * np.vander(self.values - self.values.mean(), 3, True))
        between, rough = (
            np.sum(remainder(basis, roots * self.means) ** 2) for basis in (smooth[:, :1], smooth)
        )
        # A step between two rare values says little.
        trust = 2 / (1 / self.weights[1:] + 1 / self.weights[:-1])
        return bool(
            count > 3
            and special.fdtrc(count - 3, self.df, rough / (count - 3) / self.variance)
            < BEYOND_CHANCE
            and rough >= _ROUGH_SHARE * between
            and trust @ steps**2 >= _JUMPY * between
        )


def _off_the_line(sample: Measured, name: str) -> _Groups | None:
    """A few whole values, if they explain clearly more as groups than as a slope."""
    values, groups = np.unique(sample.rows.numbers[name], return_inverse=True)
    if not 2 < len(values) <= min(len(groups) / 2, _MOST_GROUPS) or (values % 1).any():
        return None
    # A rare value whose row or two stand out is an unusual row, not a group.
    counts = np.bincount(groups)
    if (rare := counts[groups] < min(_ROWS_A_GROUP, np.median(counts))).any():
        sample = Measured.of(sample.models, sample.model, sample.rows[np.flatnonzero(~rare)])
        values, groups = np.unique(sample.rows.numbers[name], return_inverse=True)
    screen = sample.screen
    roots = screen.roots[:, 0]
    sums = sum_by(groups, roots, len(values))
    weights = sums @ roots
    # Most numbers stop here, before any decomposition.
    if np.sum((sums @ screen.errors) ** 2 / weights) < _LEAST_SHARE / 2 * screen.ss_residual:
        return None
    columns = np.column_stack([sample.columns_without(name), sample.outcome]) * screen.roots
    means = sums @ columns / weights[:, None]
    within = columns - sums.T @ means
    others = independent(within[:, :-1], 1e-7 * lengths(columns[:, :-1])).kept
    slopes = np.linalg.lstsq(within[:, others], within[:, -1])[0]
    left = float(np.sum((within[:, -1] - within[:, others] @ slopes) ** 2))
    df = len(groups) - len(others) - len(values)
    gain = Gain.of(1 - left / screen.ss_residual, screen.df - df, screen.df)
    if gain.excess < _LEAST_SHARE or gain.p_value >= BEYOND_CHANCE:
        return None
    variance = max(left, 1e-12 * screen.ss_residual) / df
    return _Groups(values, means[:, -1] - means[:, others] @ slopes, weights, variance, df)


def _as_groups(variable: Variable, variants: Variants, sure: bool) -> Iterator[Label]:
    name, (part,) = variable.name, variable.parts
    factor = Part(Expression("C", (part.expression,)), f"C({part.text})")
    holding = [term for term in variants.formula.terms if part in term.parts]
    own = Term((part,)).name
    if own in variants.effects.subjects and (
        again := variants.with_terms([Term((factor,))], holding)
    ):
        test, slope = again.finding(factor.text).test, variants.effects.finding(own).test
        groups, total = len(again.profiles.variables[name].levels) or test.df + 1, variants.ss_total
        retold = Retold.of(again, factor.text, own) if groups <= _FEW_GROUPS else None
        yield Label(
            own, name, groups, test, test.sum_sq / total, slope.sum_sq / total, sure, retold
        )


def unsure_labels(codes: Iterable[Mistake], variants: Variants) -> Iterator[Label]:
    for code in (each for each in codes if each.count <= _FEW_GROUPS):
        variable = variants.effects.profiles.variables[str(code.column)]
        for label in _as_groups(variable, variants, sure=False):
            # A clear slope stands if it is not clear as groups, unless its name is that of groups.
            lost = variants.effects.finding(label.term).test.clear and not label.test.clear
            if label.retold and (is_named_as_groups(variable.name) or not lost):
                yield label


def are_in_line(label: Label) -> bool:
    """So many labels would not fall in line by chance, whatever their column is called."""
    lined = label.test.clear and label.slope_share >= _IN_LINE * label.share
    return lined and label.groups >= _ENOUGH_TO_LINE_UP


def possible_codes(slopes: list[Variable]) -> Iterator[Mistake]:
    """Columns that keep to their line, but are named or numbered as groups would be."""
    scales = [{*dict(each.summary.values or {})} for each in slopes]
    for variable in slopes:
        counts, word = dict(variable.summary.values or {}), _last_word(variable.name)
        if len(counts) > 3 and scales.count({*counts}) > 2:
            continue  # One of several ratings on a scale, such as that of a hotel's location.
        few = 2 < len(counts) <= variable.summary.count / 3 and not any(v % 1 for v in counts)
        planned = few and not _AMOUNT_WORD.fullmatch(word) and _numbers_equal_groups(counts)
        if planned or (few and is_named_as_groups(variable.name)):
            yield Mistake("codes", variable.name, len(counts))


def is_named_as_groups(name: str) -> bool:
    return bool(_GROUP_WORD.fullmatch(_last_word(name)))


def _last_word(name: str) -> str:
    """It tells what a column is: "site_id" is a code, and "group size" is not."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return str(words[-1]).lower() if words else ""


def _numbers_equal_groups(counts: Mapping[float, int]) -> bool:
    """Whether the values are 1 to k, or as arbitrary as 298, 493 and 937, in equal numbers."""
    values = np.array(sorted(counts), int)
    odd = values[0] > 100 and np.gcd.reduce(values) == 1 and np.diff(values).min() > 20
    if not (odd or (values == np.arange(1, len(values) + 1)).all()):
        return False
    sizes = np.array(list(counts.values()))
    chi_square = ((sizes - sizes.mean()) ** 2).sum() / sizes.mean()
    return bool(special.chdtr(len(sizes) - 1, chi_square) < _TOO_EQUAL)
