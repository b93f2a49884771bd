"""Arrays and fitted models as the predictions of an audit."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from sklearn.linear_model import LinearRegression, Ridge

from anova_report import InputError, Options, audit

FEATURES = ["a", "b"]


@pytest.fixture
def table():
    random = np.random.default_rng(2)
    table = pd.DataFrame(random.normal(size=(60, 2)), columns=FEATURES)
    return table.assign(y=table.a - table.b + random.normal(size=60), w=random.uniform(1, 2, 60))


def errors(result):
    return dict(zip(result.audit.predicted, result.audit.ss_residual, strict=True))


def squared(values):
    return approx(float(np.sum(np.asarray(values) ** 2)))


def test_lists_arrays_and_dicts():
    assert errors(audit(actual=[1, 2, 4], predicted=[1, 3, 2])) == {"predicted": approx(5)}
    predicted = {"actual": np.array([[1], [3], [2]]), "flat": pl.Series([2, 2, 2])}
    result = audit(actual=(1, 2, 4), predicted=predicted, weights=[1, 2, 3])
    assert errors(result) == {"actual": approx(14), "flat": approx(13)}
    assert errors(audit(actual=[1, 2, 4, 9], predicted=[1, 3, 2, None])) == {"predicted": approx(5)}


def test_series_keep_their_names_even_when_they_share_one(table):
    result = audit(actual=table.y, predicted=table.y + 1)
    assert errors(result) == {"y": approx(60)}
    assert errors(audit(actual=table.y, predicted=table[FEATURES])) == {
        name: squared(table.y - table[name]) for name in FEATURES
    }


def test_arrays_mix_with_a_table_and_its_options(table):
    predicted = {"first": "a", "zero": np.zeros(60)}
    result = audit(table, options=Options(actual="y", where="b > 0"), predicted=predicted)
    kept = table[table.b > 0]
    assert errors(result) == {"first": squared(kept.y - kept.a), "zero": squared(kept.y)}


def test_a_statsmodels_fit_on_its_own_rows(table):
    table.loc[4, "a"] = np.nan
    fit = smf.wls("np.exp(y) ~ a + b", table, weights=table.w).fit()
    (row,) = audit(fit).record.audit
    assert (row.ss_total, row.ss_residual) == approx((fit.centered_tss, fit.ssr))
    assert row.holds


def test_a_logit_is_audited_as_probabilities(table):
    fit = smf.logit("won ~ a", table.assign(won=(table.y > 0) * 1)).fit(disp=False)
    assert errors(audit(fit)) == {"Logit": squared(fit.resid_response)}


@pytest.mark.parametrize("library", [pd.DataFrame, lambda rows: pl.DataFrame(rows.to_dict("list"))])
def test_models_predict_held_out_rows_with_gaps(table, library):
    train, test = table[:40], table[40:].copy()
    models = {
        "formula": smf.ols("y ~ a + b", train).fit(),
        "matrix": sm.OLS(train.y, sm.add_constant(train[FEATURES])).fit(),
        "learner": LinearRegression().fit(train[FEATURES], train.y),
    }
    expected = squared((test.y - models["formula"].predict(test)).drop(45))
    test.loc[45, "a"] = np.nan
    assert errors(audit(library(test), predicted=models)) == dict.fromkeys(models, expected)


def test_scikit_learn_with_a_bare_matrix(table):
    x, y = table[FEATURES].to_numpy(), table.y.to_numpy()
    model = Ridge(7).fit(x, y)
    for result in (
        audit(x, actual=y, predicted=model),
        audit(table[["y", *FEATURES]], actual="y", predicted=[model]),
    ):
        (row,) = result.record.audit
        assert (row.predicted, row.gap) == ("Ridge", approx(-14 * model.coef_ @ model.coef_))


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (None, {"actual": [1, 2, 3], "predicted": [1, 2]}, '"predicted" has 2, "actual" has 3'),
        (None, {"actual": [1, 2, 3], "predicted": ["1", "2", "high"]}, '"high"'),
        (None, {"actual": [1, 2], "predicted": np.eye(2)}, "one value a row"),
        (None, {"actual": [1, 2], "predicted": [1, 3], "weights": [1, -1]}, "negative"),
        (None, {"actual": [1, 2], "predicted": [1, np.inf]}, "row 2"),
        (None, {"actual": "y", "predicted": [1, 2]}, "give the table"),
        (None, {"actual": [1, 2]}, "needs both"),
        (None, {"actual": [1, 2], "predicted": Ridge()}, "needs rows to predict"),
        (np.eye(2), {"actual": [1, 2], "predicted": Ridge()}, "cannot predict.*not fitted"),
        (Ridge(), {"actual": [1, 2]}, "Give the data first"),
        ("data.csv", {"actual": "y", "predicted": [1, 2]}, "rows of a file"),
        ({"y": [1, 2]}, {"actual": "y", "predicted": {"y": [2, 2]}}, "already names a column"),
        (
            None,
            {"actual": pd.Series([1, 2]), "predicted": pd.Series([2, 1], index=[1, 0])},
            "different orders",
        ),
    ],
)
def test_refusals(data, settings, message):
    with pytest.raises(InputError, match=message):
        audit(data, **settings)
