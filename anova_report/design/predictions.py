"""Arrays and fitted models, as the named columns that an audit reads."""

import os
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from anova_report.design.fitted import is_fitted
from anova_report.design.formula import resolve
from anova_report.errors import InputError, suggestion

_ROLES = ("actual", "weights", "cluster")


def as_columns(data: Any, settings: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The data with a column for each array or model, and settings that name those columns."""
    if is_fitted(data) and not settings.keys() & {"actual", "predicted"}:
        data, settings = None, _own_rows(data) | dict(settings)
    if is_model(data):
        raise InputError(
            'Give the data first and the model as the predictions: audit(table, actual="y", '
            "predicted=model)."
        )
    given = {role: settings[role] for role in _ROLES if settings.get(role) is not None}
    predicted = settings.get("predicted")
    if data is not None and _are_names(predicted) and all(map(_is_name, given.values())):
        return data, dict(settings)
    return _gathered(_loaded(data), given, predicted, settings)


def _is_name(value: object) -> bool:
    return isinstance(value, str)


def _are_names(value: Any) -> bool:
    listed = isinstance(value, list | tuple | pd.Index) and all(map(_is_name, value))
    return listed or value is None or _is_name(value)


def is_model(value: object) -> bool:
    return callable(getattr(value, "predict", None))


def _own_rows(result: Any) -> dict[str, Any]:
    """A statsmodels fit on the rows that it was fitted to."""
    model = getattr(result, "model", None)
    if model is None or getattr(model, "endog", None) is None:
        raise InputError("Give a statsmodels model after .fit(), and with its data still in it.")
    settings = {
        "actual": pd.Series(np.squeeze(model.endog).tolist(), name=str(model.endog_names)),
        # `fittedvalues` would be log odds for a logit.
        "predicted": {type(model).__name__: np.asarray(result.predict())},
    }
    weights = getattr(model, "var_weights", 1) * getattr(model, "freq_weights", 1)
    if type(model).__name__ == "WLS":
        weights = model.weights
    return settings | ({"weights": np.asarray(weights)} if np.any(weights != 1) else {})


def _loaded(data: Any) -> Any:
    """A pandas table, or else a bare matrix of features or None."""
    if isinstance(data, str | os.PathLike):
        raise InputError(
            "Arrays and models cannot be matched to the rows of a file. "
            "Read it into a table first, or name its columns."
        )
    if isinstance(data, Mapping):
        return pd.DataFrame(data)
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "iloc"):
        return pa.table(data).to_pandas()
    return data


def _gathered(
    data: Any, given: dict[str, Any], predicted: Any, settings: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    table = {str(n): values for n, values in data.items()} if isinstance(data, pd.DataFrame) else {}
    named = {role: resolve(value, table) for role, value in given.items() if _is_name(value)}
    predictions = _by_name(predicted, table, named.values())
    if "actual" not in given:
        named |= _implied_actual(predictions.values(), table)
    columns = {name: _column(name, table) for name in named.values()}
    for name, value in predictions.items():
        if name in columns and not (_is_name(value) and resolve(value, table) == name):
            raise InputError(f'"{name}" already names a column in use. Rename the predictions.')
        if is_model(value):
            value = _predict(name, value, data, named.values())
        columns[name] = _column(value, table) if _is_name(value) else value
    for role in (role for role in given if role not in named):
        named[role] = _unused(_own_name(given[role], role), columns)
        columns[named[role]] = given[role]
    # The table's other columns are only there for a condition to name.
    columns = table | columns if settings.get("where") else columns
    _require_one_order([*columns.values(), *table.values()])
    return columns, {**settings, **named, "predicted": tuple(predictions)}


def _by_name(predicted: Any, table: Mapping[str, Any], taken: Collection[str]) -> dict[str, Any]:
    if isinstance(predicted, Mapping | pd.DataFrame):
        return {str(name).strip(): value for name, value in predicted.items()}
    listed = isinstance(predicted, list | tuple | pd.Index) and not any(
        each is None or (np.isscalar(each) and not (table and _is_name(each))) for each in predicted
    )
    found: dict[str, Any] = {}
    for each in () if predicted is None else predicted if listed else [predicted]:
        if _is_name(each):
            found[resolve(each, table)] = each
        else:
            found[_unused(_own_name(each, "predicted"), [*found, *taken])] = each
    return found


def _own_name(value: Any, default: str) -> str:
    if is_model(value):
        return type(getattr(value, "model", value)).__name__
    name = getattr(value, "name", None)
    return name.strip() if isinstance(name, str) and name.strip() else default


def _unused(name: str, taken: Collection[str]) -> str:
    choices = (name, *(f"{name} {number}" for number in range(2, len(taken) + 2)))
    return next(choice for choice in choices if choice not in taken)


def _column(name: str, table: Mapping[str, Any]) -> Any:
    if not table:
        raise InputError(f'"{name}" names a column, so give the table that holds it.')
    if resolve(name, table) not in table:
        raise InputError(f'There is no column "{name}". {suggestion(name, table, "columns")}')
    return table[resolve(name, table)]


def _implied_actual(predictions: Collection[Any], table: Mapping[str, Any]) -> dict[str, str]:
    """A statsmodels fit knows the name of its outcome."""
    names = {str(each.model.endog_names) for each in predictions if is_fitted(each)}
    return {"actual": names.pop()} if len(names) == 1 and names <= table.keys() else {}


def _predict(name: str, model: Any, data: Any, in_use: Collection[str]) -> Any:
    if data is None:
        raise InputError(
            f'"{name}" needs rows to predict: audit(table, actual="y", predicted=model).'
        )
    try:
        features = _features(model, data, in_use) if isinstance(data, pd.DataFrame) else data
        return _predict_complete(model, features)
    except Exception as error:
        raise InputError(f'"{name}" cannot predict these rows: {error}') from error


def _features(model: Any, table: pd.DataFrame, in_use: Collection[str]) -> Any:
    """The columns that the model was fitted to, as far as it remembers them."""
    if is_fitted(model) and getattr(model.model, "formula", None):
        return table.reset_index(drop=True)
    if is_fitted(model) and model.model.data.row_labels is not None:
        return table.assign(const=1.0)[model.model.exog_names]
    if hasattr(model, "feature_names_in_"):
        return table[list(model.feature_names_in_)]
    return table.drop(columns=list(in_use)).to_numpy()


def _predict_complete(model: Any, features: Any) -> Any:
    """Some models fill gaps themselves. For those that refuse, a gap is a missing prediction."""
    try:
        return np.asarray(model.predict(features))
    except ValueError:
        complete = ~np.asarray(pd.isna(features)).any(axis=1)
        if complete.all():
            raise
    values = np.full(len(features), np.nan)
    values[complete] = np.squeeze(model.predict(features[complete]))
    return values


def _require_one_order(columns: Collection[Any]) -> None:
    """Values are matched by position, which is surely wrong for the same rows shuffled."""
    indexes = [each.index for each in columns if isinstance(each, pd.Series)]
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and set(index) == set(indexes[0]):
            raise InputError(
                "The pandas columns hold the same row labels in different orders. Align them "
                "with .sort_index(), or match them by position with .to_numpy()."
            )
