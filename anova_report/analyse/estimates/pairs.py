"""Which pairs of a factor's levels are compared, and the allowance for there being many."""

from itertools import combinations

from anova_report.analyse.described.variables import Change, Variable
from anova_report.analyse.distributions import Allowance, dunnett, holm, student
from anova_report.analyse.inference import Inference, Statistics
from anova_report.fit.models import Fit

ALL_PAIRS_UP_TO = 100


def from_reference(groups: int, method: str | None) -> bool:
    """Whether the method allows only for the differences from the reference level."""
    return groups > 2 and (method == "dunnett" or (method == "holm" and groups > ALL_PAIRS_UP_TO))


def listed_pairs(variable: Variable, method: str | None) -> list[Change]:
    if method == "dunnett" or not 2 < len(variable.levels) <= ALL_PAIRS_UP_TO:
        return variable.changes()
    return [Change(variable.name, "levels", *ends) for ends in combinations(variable.levels, 2)]


def allowance_together(inference: Inference, pairs: Statistics, fit: Fit, method: str) -> Allowance:
    """Dunnett's or Holm's, by which each pair's verdict depends on the others."""
    if method == "holm":
        return holm
    tested = [each.p_value is not None for each in inference.estimates(pairs, fit)]
    directions = pairs.directions[:, tested]
    return dunnett(inference.errors.of(fit).among(directions)) if any(tested) else student
