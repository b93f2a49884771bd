"""A fitted statsmodels formula model, as the data, formula and options that give the same fit."""

import re
from typing import Any

import numpy as np

from anova_report.errors import InputError
from anova_report.read.arrays import level_text
from anova_report.read.subsets.groups import natural_order

_WEIGHTS, _CLUSTER = "(weights)", "(cluster)"
_UNBRACKETED = r"""(?:"[^"]*"|'[^']*'|[^()"'])"""
# Python's formulas spell a few things in their own way.
_SPELLINGS = (
    (r"\b(?:np|numpy)\.", ""),
    (r"""\bQ\(\s*(['"])(.*?)\1\s*\)""", r"`\2`"),
    (rf"\bC\(\s*([\w.]+|`[^`]+`)\s*(?:,(?:{_UNBRACKETED}|\({_UNBRACKETED}*\))*)?\)", r"C(\1)"),
    (r"\bstandardize\(", "scale("),
    (r"\barc(sin|cos|tan|sinh)\(", r"a\1("),
)


def is_fitted(data: object) -> bool:
    return type(data).__module__.startswith("statsmodels.")


def unpack(result: Any) -> tuple[Any, str, dict[str, Any]]:
    model = getattr(result, "model", None)
    # A penalised fit has a model of the same kind, but no covariance.
    least_squares = type(model).__name__ in ("OLS", "WLS") and hasattr(result, "cov_type")
    if not least_squares or not getattr(model, "formula", None):
        raise InputError(
            "Give a fitted OLS or WLS model that was made from a formula, as in "
            'smf.ols("y ~ x", data).fit(), or give the data and a formula.'
        )
    assert model is not None
    if model.exog is None:
        raise InputError(
            "The model no longer holds its rows, as after remove_data(). "
            "Fit it again, or give the data and a formula."
        )
    frame, formula = _rows_used(model), _translated(str(model.formula))
    settings = _errors(result) | {"reference": _references(model, frame, formula)}
    if type(model).__name__ == "WLS":
        frame, settings["weights"] = frame.assign(**{_WEIGHTS: model.weights}), _WEIGHTS
    if "cluster" in settings:
        frame = frame.assign(**{_CLUSTER: np.asarray(result.cov_kwds["groups"])})
    return frame, formula, settings


def _translated(text: str) -> str:
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text


def _errors(result: Any) -> dict[str, Any]:
    kind, given = str(result.cov_type).lower(), getattr(result, "cov_kwds", {})
    if given.get("scaling_factor") not in (None, 1):
        raise InputError("The report cannot scale its errors. Fit without scaling_factor.")
    if kind == "cluster" and np.ndim(given["groups"]) == 1:
        return {"cluster": _CLUSTER, "robust": None if given["use_correction"] else "hc0"}
    if kind in ("hc0", "hc1", "hc2", "hc3"):
        return {"robust": kind}
    if kind == "nonrobust":
        return {}
    raise InputError(
        f'The model was fitted with cov_type="{result.cov_type}". '
        "The report can give HC0 to HC3 errors, or errors clustered by one column."
    )


def _references(model: Any, frame: Any, formula: str) -> dict[str, str]:
    """However it was chosen, a reference is the level that has no coefficient like g[T.level].

    One that would come first here too is left unsaid, so that other options can move it.
    """
    coefficients, references = "\n".join(map(_translated, model.exog_names)), {}
    for name in (name for name in frame if str(name) in formula):
        pattern = rf"(?:^|:)(?:C\()?`?{re.escape(str(name))}`?\)?\[T\.(.*?)\](?=:|$)"
        if not (coded := set(re.findall(pattern, coefficients, re.MULTILINE))):
            continue
        values = frame[name].dropna().drop_duplicates().sort_values().tolist()
        levels = [level_text(value).strip() for value in values]
        uncoded = [level_text(v).strip() for v in values if _translated(str(v)) not in coded]
        first = levels[0] if frame[name].dtype == "category" else min(levels, key=natural_order)
        if len(uncoded) == 1 and uncoded != [first]:
            references[str(name)] = uncoded[0]
    return references


def _rows_used(model: Any) -> Any:
    """The model keeps its whole frame, and the positions of the rows that it dropped."""
    import pandas as pd

    frame = pd.DataFrame(model.data.frame)
    if len(frame) == model.nobs:
        return frame
    if frame.index.is_unique:
        return frame.loc[model.data.row_labels]
    return frame.iloc[np.setdiff1d(np.arange(len(frame)), model.data.missing_row_idx)]
