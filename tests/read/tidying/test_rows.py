"""Rows that are not data: headings, units, summaries and notes."""

import numpy as np
import pytest

from anova_report.read.source import Request
from tests.read.reading import lines_of, notes_of, read, refusal, source_of, values_of

_GENERATOR = np.random.default_rng(3)
G = [group for group in ("ash", "elm", "oak") for _ in range(6)]
X = _GENERATOR.integers(50, 70, 18).tolist()
Y = _GENERATOR.normal(30, 3, 18).round(1).tolist()
ROWS = [f"{g},{x},{y}" for g, x, y in zip(G, X, Y, strict=True)]
VALUES = {"g": G, "x": X, "y": Y}
ALL = Request(either=("g", "x", "y"))


def text(*lines):
    return "\n".join(lines) + "\n"


def by_group(form, statistic, digits=2):
    """A summary row for each group."""
    return [
        form.format(
            g=G[start],
            x=round(statistic(X[start : start + 6]), digits),
            y=round(statistic(Y[start : start + 6]), digits),
        )
        for start in (0, 6, 12)
    ]


def after_each(summaries):
    return [row for i, extra in enumerate(summaries) for row in (*ROWS[6 * i : 6 * i + 6], extra)]


MEAN, TOTAL = f"{np.mean(X):.2f},{np.mean(Y):.2f}", f"{sum(X)},{sum(Y):.1f}"
SUMMARIES = {
    "a mean in a number column": after_each(by_group("{g},Mean,{y}", np.mean)),
    "means with no gaps": after_each(by_group("Average,{x},{y}", np.mean)),
    "subtotals": [*after_each(by_group("{g} Total,,{y}", np.sum)), f"Grand Total,{TOTAL}"],
    "means below": [*ROWS, "", *by_group("Mean {g},{x},{y}", np.mean)],
    "means below, by key": [*ROWS, *by_group("{g},mean,{y}", np.mean)],
    "total": [*ROWS, f"Total,{TOTAL}"],
    "total on top": [f"TOTAL,{TOTAL}", *ROWS],
    "total without a label": [*ROWS, f",{TOTAL}"],
    "subtotals without a label": after_each(by_group(",{x},{y}", np.sum)),
    "statistics": [
        *ROWS,
        f"Mean,{MEAN}",
        f"St. dev.,{np.std(X, ddof=1):.2f},{np.std(Y, ddof=1):.2f}",
        f"Median,{np.median(X)},{np.median(Y):.2f}",
        f"Max,{max(X)},{max(Y)}",
        "n,18,18",
    ],
}


@pytest.mark.parametrize("form", SUMMARIES)
def test_summary_rows_are_skipped_and_listed(saved, form):
    source = source_of(saved(text("g,x,y", *SUMMARIES[form])), ALL)
    assert values_of(source) == VALUES
    lines = [line for line, row in enumerate(SUMMARIES[form], 2) if row and row not in ROWS]
    assert list(notes_of(source)["summary rows"].lines) == lines


def test_a_label_counts_in_a_column_that_is_not_in_use(saved):
    assert read(saved(text("g,x,y", *SUMMARIES["total"])), Request(("y",))) == {"y": Y}


@pytest.mark.parametrize("name", ["Total", "Average", "Mean", "SD", "Max", "Total knee", "All"])
@pytest.mark.parametrize("seed", range(6))
def test_a_real_group_may_have_such_a_name(saved, name, seed):
    rows = [row.replace("oak", name) for row in ROWS]
    if seed:
        rows = np.random.default_rng(seed).permutation(rows).tolist()
    assert len(read(saved(text("g,x,y", *rows)))["y"]) == 18


def test_a_middle_setting_is_no_mean(saved):
    settings = [("Low", 1000), ("High", 3000), ("Average", 2000)] * 6
    rows = [f"{name},{dose},{y}" for (name, dose), y in zip(settings, Y, strict=True)]
    assert read(saved(text("g,x,y", *rows)))["y"] == Y


def test_a_summary_that_does_not_add_up_is_refused(saved):
    path = saved(text("g,x,y", *ROWS[:6], "ash Total,,999", *ROWS[6:]))
    assert 'line 8 looks like a row of totals ("ash Total")' in refusal(path)
    assert read(path, where="y < 999") == VALUES
    assert read(path, keep="ash Total")["y"][6] == 999


def test_a_mean_below_a_group_of_that_name_is_refused(saved):
    rows = [row.replace("ash", "Average") for row in ROWS]
    assert "line 20 looks like" in refusal(saved(text("g,x,y", *rows, f"Average,{MEAN}")))


def test_totals_can_be_asked_for(saved):
    path = saved(text("g,x,y", *after_each(by_group("Total,{x},{y}", np.sum))))
    assert read(path, where='g == "Total"')["x"] == [sum(X[:6]), sum(X[6:12]), sum(X[12:])]


@pytest.mark.usefixtures("small_blocks")
def test_subtotals_and_notes_in_a_long_file(saved):
    rows = after_each(by_group("{g} Total,,{y}", np.sum)) * 30
    source = source_of(saved(text("g,x,y", *rows, ",,", "Source: field book,,")), ALL)
    assert values_of(source)["y"] == Y * 30
    assert (notes_of(source)["summary rows"].count, notes_of(source)["footnotes"].count) == (90, 1)


@pytest.mark.parametrize(
    "notes",
    [
        ["* one plot was flooded"],
        ["", "Source: field book, page 12, 2024, spring"],
        [",,", "Notes,,", "Weighed dry,,"],
        ["All plots were weighed twice,,"],
        ["", "Exported,2024-01-05"],
        ["", "(18 rows affected)"],
    ],
)
def test_notes_below_the_table(saved, notes):
    source = source_of(saved(text("g,x,y", *ROWS, *notes)), ALL)
    assert values_of(source) == VALUES
    assert notes_of(source)["footnotes"].lines[-1] == 19 + len(notes)


def test_a_last_row_with_gaps_or_cut_short_is_no_note(saved):
    assert read(saved(text("g,x,y", *ROWS, "yew,,")))["g"][-1] == "yew"
    for cut in ("oa", "oak,5", "Old red oak tr"):
        rows = [row.replace("elm", "Old red oak tree") for row in ROWS]
        assert "truncated" in refusal(saved(text("g,x,y", *rows, cut)))


@pytest.mark.parametrize("units", [",kg,mg/L", "-,(kg),[mg/L]", "Units,kg,mg/L"])
def test_a_units_row_gives_the_units(saved, units):
    source = source_of(saved(text("g,x,y", units, *ROWS)))
    assert values_of(source) == VALUES
    assert [column.unit for column in source.columns.values()] == [None, "kg", "mg/L"]
    assert notes_of(source)["units row"].lines == (2,)


@pytest.mark.parametrize("first", ["ash,pending,pending", "yew,NA,-", "yew,<5,<1", "ash,kg,g"])
def test_a_first_row_without_numbers_may_be_data(saved, first):
    assert 'line 2, column "' in refusal(saved(text("g,x,y", first, *ROWS)))


@pytest.mark.parametrize("dashes", [",-,-", "---,---,---"])
def test_dashes_under_the_names_are_no_data(saved, dashes):
    assert read(saved(text("g,x,y", dashes, *ROWS))) == VALUES


def test_the_header_rows_of_a_survey(saved):
    questions = "Which did you see?,How old are you?,Score"
    keys = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(3))
    source = source_of(saved(text("g,x,y", questions, keys, *ROWS)))
    assert values_of(source) == VALUES
    assert notes_of(source)["header rows"].lines == (2, 3)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (["g,Rate each,,,,x,y"], ["g", "Rate each", "x", "y"]),
        (["g,Rate each,,,,x,y", "Response,A,B,C,D,Response,Response"], ["g", *"ABCD", "x", "y"]),
        (["g,Rate each,,,,x,y", ",A,B,C,D,,"], ["g", *"ABCD", "x", "y"]),
        (["g,Pre,,Post,,x,y", ",A,B,A,B,,"], ["g", "Pre A", "Pre B", "Post A", "Post B", "x", "y"]),
    ],
)
def test_headers_with_blank_cells(saved, header, names):
    rows = [row.replace(",", f",{i % 5},{i % 3},{i % 4},{i % 2},", 1) for i, row in enumerate(ROWS)]
    values = read(saved(text(*header, *rows)))
    assert (list(values), values["y"]) == (names, Y)


WIDE = "site,A,B\nnorth,1,2.5\nsouth,3,\n"


def test_stacking(saved):
    source = source_of(saved(WIDE), stack="A,B", names_to="arm", values_to="y")
    assert values_of(source) == {
        "site": ["north", "north", "south", "south"],
        "arm": ["A", "B", "A", "B"],
        "y": [1, 2.5, 3, None],
        "row": ["2", "2", "3", "3"],
    }
    assert (source.place, lines_of(source)) == ("stacked row", [1, 2, 3, 4])


def test_stacked_groups_may_differ_in_size_and_type():
    values = read({"B": [1, 2], "A": [0.5, None]}, stack=("B", "A"))
    assert (values["name"], values["value"]) == (["B", "A", "B"], [1, 0.5, 2])


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (WIDE, {"stack": "A,C"}, 'no column "C", which --stack names'),
        (WIDE, {"stack": "A"}, "two or more"),
        (WIDE, {"stack": "A,B", "names_to": "site"}, "--names-to"),
        (WIDE + "east,4,oops\n", {"stack": "A,B"}, 'line 4, column "value": "oops"'),
    ],
)
def test_refusals_of_stacking(saved, content, options, words):
    assert words in refusal(saved(content), **options)


@pytest.mark.parametrize("name", ["sd", "range rover", "Total ash flakes", "Average", "AS N"])
def test_rows_that_repeat_common_values_are_no_summaries(saved, name):
    generator = np.random.default_rng(5)
    names = ["ash flakes"] + ["elm"] * 20 + [name] * 4 + ["oak"] * 20
    rows = [",".join([g, *map(str, generator.choice([0.75, 1, 1.25], 8))]) for g in names]
    assert read(saved(text("g,a,b,c,d,e,f,h,i", *rows)))["g"] == names
