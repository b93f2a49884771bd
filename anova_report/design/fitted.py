"""A fitted statsmodels formula model, as the data, formula and options that give the same fit."""

import re
from typing import Any

import numpy as np

from anova_report.errors import InputError

_WEIGHTS = "(weights)"
# Python's formulas spell a few things in their own way.
_SPELLINGS = (
    (r"\b(?:np|numpy)\.", ""),
    (r"""\bQ\(\s*(['"])(.*?)\1\s*\)""", r"`\2`"),
    (
        r"\bC\(\s*([\w.]+|`[^`]+`)\s*,\s*(?:Treatment|Sum|Helmert|Diff|Poly)\b(?:\([^()]*\))?\s*\)",
        r"C(\1)",
    ),
    (r"\bstandardize\(", "scale("),
)
_REFERENCE = re.compile(
    r"""\bC\(\s*([\w.]+)\s*,\s*Treatment\(\s*(?:reference\s*=\s*)?(['"])(.*?)\2\s*\)"""
)


def is_fitted(data: object) -> bool:
    return type(data).__module__.startswith("statsmodels.")


def unpack(result: Any) -> tuple[Any, str, dict[str, object]]:
    model = getattr(result, "model", None)
    # A penalised fit has a model of the same kind, but no covariance.
    least_squares = type(model).__name__ in ("OLS", "WLS") and hasattr(result, "cov_type")
    if not least_squares or not getattr(model, "formula", None):
        raise InputError(
            "Give a fitted OLS or WLS model that was made from a formula, as in "
            'smf.ols("y ~ x", data).fit(), or give the data and a formula.'
        )
    assert model is not None
    frame = _rows_used(model)
    settings: dict[str, object] = {}
    if type(model).__name__ == "WLS":
        frame, settings["weights"] = frame.assign(**{_WEIGHTS: model.weights}), _WEIGHTS
    kind = str(result.cov_type).lower()
    if kind == "cluster" and np.ndim(groups := result.cov_kwds["groups"]) == 1:
        frame, settings["cluster"] = frame.assign(**{"(cluster)": np.asarray(groups)}), "(cluster)"
    elif kind in ("hc0", "hc1", "hc2", "hc3"):
        settings["robust"] = kind
    elif kind != "nonrobust":
        raise InputError(
            f'The model was fitted with cov_type="{result.cov_type}". '
            "The report can give HC0 to HC3 errors, or errors clustered by one column."
        )
    formula = str(model.formula)
    settings["reference"] = {name: level for name, _, level in _REFERENCE.findall(formula)}
    for pattern, replacement in _SPELLINGS:
        formula = re.sub(pattern, replacement, formula)
    return frame, formula, settings


def _rows_used(model: Any) -> Any:
    """The model keeps its whole frame, and the positions of the rows that it dropped."""
    import pandas as pd

    frame = pd.DataFrame(model.data.frame)
    if len(frame) == model.nobs:
        return frame
    if frame.index.is_unique:
        return frame.loc[model.data.row_labels]
    return frame.iloc[np.setdiff1d(np.arange(len(frame)), model.data.missing_row_idx)]
