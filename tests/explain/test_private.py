"""A private report gives no figure for a small cell, however its columns are coded."""

import numpy as np
import pandas as pd
import pytest

from anova_report import analyze


def pay(coded):
    """Two women in sales, who earn far more than anyone else."""
    random = np.random.default_rng(0)
    team = np.repeat(["office", "sales", "works"], 30)
    female = np.tile([0, 1], 45)
    female[30:60] = [1, 1] + [0] * 28
    amount = random.normal(50, 1, 90) + 400 * female * (team == "sales")
    sex = female if coded else np.where(female, "woman", "man")
    return pd.DataFrame({"pay": amount, "female": sex, "team": team})


def figures(value):
    if isinstance(value, dict):
        return [value.get("estimate"), *figures(list(value.values()))]
    return [x for each in value for x in figures(each)] if isinstance(value, list) else []


@pytest.mark.parametrize("coded", [False, True])
@pytest.mark.parametrize("private", [False, True])
def test_a_small_cell_of_an_interaction_is_withheld(coded, private):
    results = analyze(pay(coded), "pay ~ female * team", private=private).results
    telling = [x for x in figures(results) if x is not None and abs(x) > 350]
    assert bool(telling) != private
    assert (results["baseline"]["model"] is None) == private


def test_a_small_group_is_not_named_as_the_highest():
    data = pay(coded=True)
    data.loc[30:31, "team"] = "board"
    data["age"] = np.arange(90) % 7 + 50 * (data.team == "board")
    for private in (False, True):
        results = analyze(data, "pay ~ team + age", private=private).results
        assert ("board" in str([results["findings"], results["overlap"]])) != private
