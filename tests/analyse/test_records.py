"""What a private analysis leaves out."""

import json

from anova_report.api import analyze
from tests.reference.study import close, study


def numbers_in(results):
    found = []
    json.loads(json.dumps(results), parse_float=lambda text: found.append(float(text)))
    return found


def both_ways(frame, formula):
    return (analyze(frame, formula, private=private).results for private in (False, True))


def test_no_row_is_named_and_no_extreme_is_given():
    frame = study()
    frame.loc[9, "y"] = 81.375
    public, private = both_ways(frame, "y ~ x + g")
    assert public["diagnostics"]["influential_lines"] == [10] and 81.375 in numbers_in(public)
    assert private["diagnostics"]["influential"] == 1
    assert private["diagnostics"]["influential_lines"] == []
    assert private["diagnostics"]["most_influential"] == []
    assert 81.375 not in numbers_in(private)
    assert private["type2"] == public["type2"]


def test_a_small_group_has_no_mean_difference_or_coefficient():
    frame = study()
    frame.loc[[3, 4], "g"] = "rare"
    public, private = both_ways(frame, "y ~ g")
    means = frame.groupby("g").y.mean()
    for telling in (means.rare, means.rare - means.a):
        assert close(telling) in numbers_in(public)
        assert close(telling) not in numbers_in(private)
    assert [mean["withheld"] for mean in private["means"][0]["means"]] == [False] * 3 + [True]


def test_a_small_cell_has_no_prediction():
    frame = study()
    cell = frame.y[(frame.g == "c") & (frame.h == "v")]
    public, private = both_ways(frame, "y ~ g * h")
    assert len(cell) < 5
    assert close(cell.mean()) in numbers_in(public)
    assert close(cell.mean()) not in numbers_in(private)
