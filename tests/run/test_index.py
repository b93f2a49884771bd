"""The page that compares the groups."""

import pytest

from anova_report import Options
from anova_report.explain.other_documents.groups import (
    Entry,
    Standing,
    index,
    naming_group,
    standing,
)

OPTIONS = Options(
    label={"site": "shop", "y": "takings", "a": "price"},
    unit={"y": "€"},
    value_label={"site": {"n": "North"}},
)


def fitted(group, shares, failed=()):
    own = Standing(1200, shares, "y", 52.25, sum(shares.values()))
    return Entry(group, own, (f"{group}.html", f"{group}.pdf"), failed, None)


ENTRIES = [
    fitted("n", {"a": 0.3, "b": 0.1}),
    fitted("s", {"a": 0.05, "b": 0.02}, ("Check failed: R² is 0.07.",)),
    fitted("w", {"a": 0.1, "b": 0.5}),
    Entry("e", None, (), (), "No complete rows."),
]


def blocks(entries):
    return index(entries, "site", "y ~ a + b", OPTIONS).sections[0].blocks


def texts(row):
    return [str(cell.text) for cell in row.cells]


def test_the_index_says_how_the_groups_differ_and_what_went_wrong():
    *paragraphs, comparison, problems = blocks(ENTRIES)
    assert [paragraph.text for paragraph in paragraphs] == [
        "There is no report for 1 of the 4 groups. The last table says why.",
        "A check failed in 1 of the 4 groups. The last table says which.",
        "The model accounts for between 7.0% (s) and 60.0% (w) of the variation within a group.",
        "Price has the largest share in 2 of 3 groups.",
    ]
    heads = [head.text for head in comparison.heads]
    assert heads == ["Shop", "Rows", "Mean takings (€)", "R²", "Price", "b", ""]
    north = comparison.rows[0]
    assert texts(north) == ["North", "1,200", "52.25", "40.0%", "30.0%", "10.0%", "PDF"]
    assert [cell.link for cell in north.cells if cell.link] == ["n.html", "n.pdf"]
    assert list(map(texts, problems.rows)) == [
        ["s", "Check failed: R² is 0.07."],
        ["e", "No complete rows."],
    ]


def test_of_many_terms_only_the_largest_is_named():
    (table,) = blocks([fitted("n", dict.fromkeys("abcde", 0.1) | {"a:b": 0.2})])
    assert table.heads[-2].text == "Largest share"
    assert texts(table.rows[0])[-2] == "price × b"


def test_an_audit_compares_the_predictions():
    audit = [{"predicted": "ridge", "r_squared": 0.5}, {"predicted": "guess", "r_squared": -0.25}]
    own = standing({"rows": {"used": 9}, "audit": audit})
    (table,) = blocks([Entry("n", own, ("n.html",), (), None)])
    assert [head.group for head in table.heads] == ["", "", "R²", "R²"]
    assert texts(table.rows[0]) == ["North", "9", "50.0%", "−25.0%"]


@pytest.mark.parametrize(
    ("title", "shown"),
    [("Sales in North", "Sales in North"), ("Northern sales", "Northern sales (shop: North)")],
)
def test_a_report_names_its_group_once_in_its_title(title, shown):
    options = OPTIONS.updated({"title": title})
    document = naming_group(index(ENTRIES, "site", "", options), "site", "n", options)
    assert (document.title, document.facts[0]) == (shown, ("Shop", "North"))


def test_the_index_names_its_period_and_ends_its_captions():
    page = index(ENTRIES, "site", "y ~ a + b", OPTIONS.updated({"period": "2026-11"}))
    assert page.facts == (("Reports", "3"), ("Rows used", "3,600"), ("Period", "2026-11"))
    captions = [table.caption for table in page.sections[0].blocks[-2:]]
    assert captions == ["Each shop and its report.", "Groups that need attention."]
