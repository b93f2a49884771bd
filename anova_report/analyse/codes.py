"""Whole numbers that were fitted as a slope but seem to be codes for groups.

Counts and ratings look just like codes, so a few whole values are not evidence enough.
The column must also be named like a code, number groups of equal size as a plan would,
or depart from the fitted line.
"""

import re
from collections.abc import Iterator, Mapping

import numpy as np
from scipy import special

from anova_report.analyse.data import Mistake
from anova_report.analyse.measured import Measured
from anova_report.fit.models import Models
from anova_report.read.source import Source

_ROWS_A_CODE = 3
_LEAST_SHARE = 0.02
_BEYOND_CHANCE = 0.01
_GROUP_WORD = re.compile(
    "arm|batch|block|brand|breed|category|city|clinic|code|colou?r|condition|country|county|"
    "department|diet|district|ethnicity|group|hospital|id|industry|location|machine|method|"
    "occupation|operator|origin|race|region|religion|sector|site|species|state|supplier|"
    "treatment|type|variety"
)
# Times and doses are set in equal numbers too, and are meant as amounts.
_AMOUNT_WORD = re.compile(
    "(age|day|dose|hour|minute|month|period|quarter|round|session|t|time|trial|visit|wave|week|"
    "year|yr)s?"
)


def suspected_codes(models: Models, source: Source, sample: Measured | None) -> Iterator[Mistake]:
    for name in _plain_slopes(models, source):
        summary = models.survey.of(name)
        values = list(summary.values or ())
        if not 2 < len(values) <= summary.count / _ROWS_A_CODE:
            continue
        if all(value.is_integer() for value in values) and (
            _GROUP_WORD.fullmatch(_last_word(name))
            or _numbers_equal_groups(name, summary.values or {})
            or (sample and _leaves_the_line(sample, name, values))
        ):
            yield Mistake("codes", name, len(values))


def _plain_slopes(models: Models, source: Source) -> list[str]:
    """Someone who also takes a column's square or log means it as a number."""
    expressions = [part.expression for part in models.layout.formula.parts]
    uses = [name for expression in expressions for name in expression.columns]
    once = [each.column for each in expressions if uses.count(each.column) == 1]
    return [name for name in once if source.columns[name].kind == "number"]


def _last_word(name: str) -> str:
    """It tells what a column is: "site_id" is a code, and "group size" is not."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return str(words[-1]).lower() if words else ""


def _numbers_equal_groups(name: str, counts: Mapping[float, int]) -> bool:
    """Whether the values are 1 to k, in numbers more equal than chance would leave them."""
    if sorted(counts) != list(range(1, len(counts) + 1)):
        return False
    if _AMOUNT_WORD.fullmatch(_last_word(name)):
        return False
    sizes = np.array(list(counts.values()))
    chi_square = ((sizes - sizes.mean()) ** 2).sum() / sizes.mean()
    return bool(special.chdtr(len(sizes) - 1, chi_square) < _BEYOND_CHANCE)


def _leaves_the_line(sample: Measured, name: str, values: list[float]) -> bool:
    gain = sample.gain(np.equal.outer(sample.rows.numbers[name], values).astype(np.float64))
    return gain is not None and gain[0] >= _LEAST_SHARE and gain[1] < _BEYOND_CHANCE
