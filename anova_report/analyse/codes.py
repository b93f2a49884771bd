"""Whole numbers that were fitted as a slope but seem to be codes for groups.

Counts and ratings look just like codes, so a few whole values are not evidence enough.
The groups must also depart from the fitted line, or the column be named like a code.
"""

import re
from collections.abc import Iterator

import numpy as np

from anova_report.analyse.data import Mistake
from anova_report.analyse.measured import Measured
from anova_report.fit.models import Models
from anova_report.read.source import Source

_ROWS_A_CODE = 3
_LEAST_SHARE = 0.02
_BEYOND_CHANCE = 0.01
_GROUP_WORD = re.compile(
    "arm|batch|block|category|code|condition|country|department|district|ethnicity|group|id|"
    "race|region|site|species|state|treatment|type"
)


def suspected_codes(models: Models, source: Source, sample: Measured | None) -> Iterator[Mistake]:
    for name in _plain_slopes(models, source):
        summary = models.survey.of(name)
        values = list(summary.values or ())
        if not 2 < len(values) <= summary.count / _ROWS_A_CODE:
            continue
        if all(value.is_integer() for value in values) and (
            _is_named_like_a_code(name) or (sample and _leaves_the_line(sample, name, values))
        ):
            yield Mistake("codes", name, len(values))


def _plain_slopes(models: Models, source: Source) -> list[str]:
    """Someone who also takes a column's square or log means it as a number."""
    expressions = [part.expression for part in models.layout.formula.parts]
    uses = [name for expression in expressions for name in expression.columns]
    once = [each.column for each in expressions if uses.count(each.column) == 1]
    return [name for name in once if source.columns[name].kind == "number"]


def _is_named_like_a_code(name: str) -> bool:
    """By its last word: "site_id" is a code, and "group size" is not."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return bool(words and _GROUP_WORD.fullmatch(words[-1].lower()))


def _leaves_the_line(sample: Measured, name: str, values: list[float]) -> bool:
    gain = sample.gain(np.equal.outer(sample.rows.numbers[name], values).astype(np.float64))
    return gain is not None and gain[0] >= _LEAST_SHARE and gain[1] < _BEYOND_CHANCE
