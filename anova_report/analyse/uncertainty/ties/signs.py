"""What a grouping of the rows shows: whether residuals differ by it, and how predictors lie."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy import sparse, special

from anova_report.analyse.uncertainty.record import Units
from anova_report.analyse.uncertainty.ties.look import Labelling, Look
from anova_report.design.expressions import Floats
from anova_report.design.rows import Integers
from anova_report.fit.grouping import sum_by

LEAST_UNITS, MANY_UNITS = 6, 20
BEYOND_CHANCE = 0.005
# Where the design itself shows the units, the residuals need only hint at them.
IF_NESTED, IF_PAIRED = 0.25, 0.05
# A variance that is out by less than these multiples hardly changes a test, or at all.
MATERIAL, SLIGHT = 1.5, 1.1
_MOST_PREDICTORS = 40


@dataclass(frozen=True)
class Ratio:
    """A mean square between groups, over that within them."""

    between: float
    within: float
    df: float
    df_within: float

    @property
    def f_value(self) -> float:
        if self.df < 0.5 or self.df_within < 1:
            return 0.0
        return self.between / max(self.within, 1e-12 * self.between, 1e-300)

    @property
    def p_value(self) -> float:
        return float(special.fdtrc(self.df, self.df_within, self.f_value)) if self.f_value else 1.0


def means_by(codes: Integers, values: Floats) -> Floats:
    return np.asarray(np.bincount(codes, values) / np.maximum(1, np.bincount(codes)))


def one_way(codes: Integers, values: Floats, spent: float = 1, spent_within: float = 0) -> Ratio:
    """`spent` and `spent_within` are the df that fitting has already taken from each side."""
    means, count = means_by(codes, values)[codes], np.count_nonzero(np.bincount(codes))
    df, df_within = count - spent, len(codes) - count - spent_within
    between, within = np.sum((means - values.mean()) ** 2), np.sum((values - means) ** 2)
    return Ratio(between / max(df, 1e-9), within / max(df_within, 1e-9), df, df_within)


def jumps(groups: Labelling, codes: Integers, values: Floats, ratio: Ratio) -> Ratio | None:
    """The same ratio from the steps between neighbouring labels, which a trend does not raise."""
    sizes = np.bincount(codes, minlength=groups.count)
    ordered = np.argsort(groups.values, kind="stable")[: np.isfinite(groups.values).sum()]
    if len(ordered := ordered[sizes[ordered] > 0]) < 3:
        return None
    means, noise = means_by(codes, values)[ordered], 1 / sizes[ordered]
    steps = np.diff(means) ** 2 / (noise[1:] + noise[:-1])
    return Ratio(float(steps.mean()), ratio.within, len(steps) * 2 / 3, ratio.df_within)


@dataclass(frozen=True, eq=False)
class Signs:
    look: Look
    groups: Labelling

    @cached_property
    def residuals(self) -> Ratio:
        """The F test of the residuals, with the df that the model leaves on each side."""
        look, groups = self.look, self.groups
        codes, roots = groups.codes, np.sqrt(look.rows.weights)
        sums = sum_by(codes, roots, groups.count) @ look.seen.near
        taken = np.sum(sums**2, axis=1)
        if (far := look.model.far).size:
            by_cell = sparse.csr_array((roots, (codes, look.rows.cell)), (groups.count, len(far)))
            for start in range(0, far.shape[1], 100):
                taken += np.sum((by_cell @ far[:, start : start + 100]) ** 2, axis=1)
        if absorbed := look.model.absorbed:
            shape = groups.count, len(absorbed.keys)
            by_level = sparse.csr_array((roots, (codes, look.rows.level)), shape)
            taken += by_level**2 @ (1 / absorbed.weights)
            taken -= np.sum((by_level @ absorbed.with_constant) ** 2, axis=1)
        spent = float(np.sum(taken / groups.sizes))
        within = max(0.0, float(look.seen.leverage.sum()) - spent)
        return one_way(codes, look.errors, spent if look.is_whole else max(1.0, spent), within)

    @property
    def by_rank(self) -> Ratio:
        """The same test, where skewed or unevenly spread residuals cannot raise a false alarm."""
        return one_way(self.groups.codes, self.look.evened, max(1, self.spent))

    @property
    def spent(self) -> float:
        return self.groups.count - self.residuals.df

    @cached_property
    def _rows_a_unit(self) -> float:
        """As a row sees it, in all the data."""
        sizes = self.groups.sizes
        return float(sizes @ sizes / sizes.sum())

    @cached_property
    def correlation(self) -> float:
        sizes, f_value = self.groups.sizes, self.residuals.f_value
        typical = (sizes.sum() - self._rows_a_unit) / max(1, len(sizes) - 1)
        return max(0.0, float((f_value - 1) / max(1e-9, f_value + typical - 1)))

    @property
    def inflation_of_mean(self) -> float:
        return 1 + self.correlation * (self._rows_a_unit - 1)

    @cached_property
    def inflation(self) -> float:
        """The most that a predictor's variance is multiplied by, by Moulton's approximation."""
        return 1 + (self.inflation_of_mean - 1) * self.alike

    @property
    def alike(self) -> float:
        """The greatest correlation of a predictor's values within a group."""
        return max([0.0, *(1 - within for within, _ in self._lie.values())])

    @cached_property
    def _lie(self) -> dict[str, tuple[float, float]]:
        """Each predictor's mean squares within and between groups, as shares of its variance."""
        codes, sizes, lie = self.groups.codes, self.groups.sizes, {}
        rows, count = len(codes), len(sizes)
        for name, predictor in list(self.look.predictors.items())[:_MOST_PREDICTORS]:
            if name in self.look.factors:
                cells, inside = np.unique(
                    codes * predictor.count + predictor.codes, return_counts=True
                )
                within = rows - np.sum(inside**2 / sizes[cells // predictor.count])
                total = rows - np.sum(predictor.sizes**2) / rows
            else:
                values = self.look.numbers[name]
                within = np.sum((values - means_by(codes, values)[codes]) ** 2)
                total = np.sum((values - values.mean()) ** 2)
            squares = np.array(
                [within / max(1, rows - count), (total - within) / max(1, count - 1)]
            )
            lie[name] = tuple((squares / max(total / (rows - 1), 1e-300)).tolist())
        return lie

    @cached_property
    def constant(self) -> tuple[str, ...]:
        """The predictors that do not vary within a group."""
        slight = (name for name, (within, _) in self._lie.items() if within < 0.05)
        return tuple(name for name in slight if self.groups.is_inside(self.look.predictors[name]))

    @cached_property
    def balanced(self) -> tuple[str, ...]:
        """The predictors of which every group has much the same values, more than by chance."""
        df = self.groups.count - 1
        return tuple(
            name
            for name, (_, between) in self._lie.items()
            if between < 0.3
            and special.chdtr(df, df * max(0.0, between)) < 0.002
            and self.look.predictors[name].count <= 2 * self.groups.sizes.max()
        )

    @cached_property
    def _conditions(self) -> Labelling:
        return reduce(Labelling.crossed, (self.look.predictors[name] for name in self.balanced))

    @property
    def beside_conditions(self) -> Ratio:
        """The F test without what the model misses of the conditions, such as a growth curve."""
        codes, errors = self._conditions.codes, self.look.errors
        left = errors - means_by(codes, errors)[codes]
        return one_way(self.groups.codes, left, self.spent, self._conditions.count - 1)

    @cached_property
    def paired(self) -> bool:
        """Whether a group has one row for each condition, or nearly every one."""
        if not self.balanced:
            return False
        conditions = self._conditions
        rows = len(conditions.codes)
        filled = rows >= 0.75 * conditions.count * self.groups.count
        return filled and conditions.crossed(self.groups).count == rows

    @property
    def evenness(self) -> float:
        """The spread of the groups' sizes beyond chance, as a share of the mean."""
        sizes = self.groups.sizes
        return float(np.sqrt(max(0.0, sizes.var() - sizes.mean())) / sizes.mean())

    def units(self, count: int, correlation: float | None = None) -> Units:
        """`count` is that of all the rows, of which the look may have had only some."""
        equal = self.look.is_whole and not np.ptp(self.groups.sizes)
        return Units(
            self.groups.columns,
            count,
            self.look.models.survey.used / count,
            bool(equal),
            bool(equal and self.paired),
            tuple(name for name in self.constant if (name,) != self.groups.columns),
            self.correlation if correlation is None else correlation,
        )
