"""The simulated study, R's answers for it, and plain least squares to check other results by."""

import json
from functools import cache, reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from anova_report.api import analyze
from anova_report.errors import InputError

STUDY = Path(__file__).with_name("study.csv")
ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())


def study():
    return pd.read_csv(STUDY)


@cache
def analysed(formula, **options):
    return analyze(STUDY, formula, **options)


def refusal(*arguments, **options):
    with pytest.raises(InputError) as raised:
        analyze(*arguments, **options)
    return str(raised.value)


def close(expected, tolerance=1e-8, floor=1e-10):
    """Text and None, alone or in a list or dict, match only themselves."""
    if expected is None or isinstance(expected, str | bool):
        return expected
    if isinstance(expected, dict):
        return {key: close(value, tolerance, floor) for key, value in expected.items()}
    if isinstance(expected, list):
        return [close(value, tolerance, floor) for value in expected]
    return pytest.approx(expected, rel=tolerance, abs=floor)


def column(rows, key):
    return [row[key] for row in rows]


def columns_of(frame, term):
    """An indicator for every cell of the term's factors, times its numbers."""
    parts = [pd.get_dummies(frame[[name]]).to_numpy(float) for name in term.split(":")]
    return reduce(lambda a, b: np.einsum("ij,ik->ijk", a, b).reshape(len(a), -1), parts)


def matrix_of(frame, terms):
    return np.hstack([np.ones((len(frame), 1)), *(columns_of(frame, term) for term in terms)])


def projection(matrix):
    return matrix @ np.linalg.pinv(matrix, rcond=1e-10)


def residual_sum(frame, terms, weights=1.0):
    roots = np.sqrt(np.ones(len(frame)) * np.asarray(weights))
    matrix, outcome = matrix_of(frame, terms) * roots[:, None], frame.y.to_numpy() * roots
    return float(np.sum((outcome - matrix @ np.linalg.lstsq(matrix, outcome, 1e-10)[0]) ** 2))


def lamotte(frame, terms, tested, weights=1.0):
    """Type III's df and sum of squares: the full model's gain over [X0, X2 X2' N]."""

    def kinds(term):
        numbers = {name for name in term.split(":") if pd.api.types.is_numeric_dtype(frame[name])}
        return numbers, set(term.split(":")) - numbers

    numbers, factors = kinds(tested)
    containing = [t for t in terms if kinds(t)[0] == numbers and kinds(t)[1] > factors]
    roots = np.sqrt(np.ones(len(frame)) * np.asarray(weights))[:, None]
    x0 = roots * matrix_of(frame, [t for t in terms if t not in (tested, *containing)])
    x2 = roots * matrix_of(frame, containing)[:, 1:]
    full = projection(roots * matrix_of(frame, terms))
    added = full - projection(np.hstack([x0, roots * columns_of(frame, tested)]))
    values, vectors = np.linalg.eigh(added)
    weighted = x2 @ (x2.T @ vectors[:, values > 0.5])
    gain = full - projection(np.hstack([x0, weighted / np.linalg.norm(weighted, axis=0)]))
    return round(np.trace(gain)), float(np.sum((gain @ (roots[:, 0] * frame.y.to_numpy())) ** 2))
