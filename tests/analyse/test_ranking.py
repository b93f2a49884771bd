"""Exact ties are settled by the order written, never by rounding."""

import numpy as np
import pandas as pd

from anova_report import Report, analyze
from anova_report.analyse.ranking import ascending, largest_first
from tests.explain.cases import prose


def test_rounding_breaks_no_tie_and_missing_values_come_last():
    assert ascending(np.array([np.nan, 0.1 + 0.2, 0.3, 0.2])).tolist() == [3, 1, 2, 0]
    assert largest_first([1e-17, 3e-17], float, whole=1.0) == [1e-17, 3e-17]
    assert largest_first([1e-17, 3e-17], float) == [3e-17, 1e-17]


def test_symmetric_predictors_get_one_report_whatever_the_rounding():
    random = np.random.default_rng(0)
    columns = random.normal(size=(30, 3)) + random.normal(size=(30, 1))
    outcome = columns.sum(axis=1) + random.normal(size=30)
    data = pd.concat(
        pd.DataFrame(np.roll(columns, turn, axis=1), columns=list("abc")).assign(y=outcome)
        for turn in range(3)
    )
    shuffled = (data.sample(frac=1, random_state=seed) for seed in range(6))
    reports = (Report(analyze(each, "y ~ a + b + c")).document for each in shuffled)
    assert len({prose(each, "findings", "overlap") for each in reports}) == 1
