"""What macros read is there in every branch, and the user's text is never taken for their marks."""

import ast
import re
from collections import Counter
from functools import cache
from importlib.resources import files
from pathlib import Path

import pytest
from jinja2 import meta, nodes
from jinja2.runtime import LoopContext

from anova_report import Report, analyze, audit
from anova_report.errors import InputError
from anova_report.explain.document import Figure, Table
from anova_report.explain.other_documents.audit.story import AuditStory
from anova_report.explain.story import Story
from anova_report.explain.templating.template_folder import SHIPPED
from anova_report.options import Options
from tests.explain.cases import blocks, frame, prose, report
from tests.explain.library import audits
from tests.explain.ties import assert_says

SOURCES = [ast.parse(p.read_text("utf-8")) for p in Path(str(files("anova_report"))).rglob("*.py")]
NODES = [node for source in SOURCES for node in ast.walk(source)]
CLASSES = [node for node in NODES if isinstance(node, ast.ClassDef)]


@cache
def attributes():
    """Those of the package's records, of text and dicts, and of Jinja's loops."""
    members = [each for node in CLASSES for each in node.body]
    names = {each.target.id for each in members if isinstance(each, ast.AnnAssign)}
    names |= {each.name for each in members if isinstance(each, ast.FunctionDef)}
    return names | {"ahead", "behind", *dir(str), *dir(dict), *dir(LoopContext)}


def faults(source, story):
    tree, names = story.say.environment.parse(source), story.say.names
    yield from meta.find_undeclared_variables(tree) - names.keys() - set_in(tree)

    def value(node):
        """Of a chain from one of the `names`, and else None."""
        if isinstance(node, nodes.Getattr):
            owner = value(node.node)
            return None if owner is None else getattr(owner, node.attr)
        return names.get(node.name) if isinstance(node, nodes.Name) else None

    for node in tree.find_all(nodes.Getattr):
        try:
            if value(node.node) is None and node.attr not in attributes():
                yield node.attr
            value(node)
        except AttributeError:
            yield node.attr
    for node in tree.find_all(nodes.Filter):
        named = node.args[:1] if node.name in ("selectattr", "rejectattr", "sum") else []
        named += [each.value for each in node.kwargs if each.key == "attribute"]
        yield from {part for each in named for part in each.value.split(".")} - attributes()


def set_in(tree):
    return {each.name for each in tree.find_all(nodes.Name) if each.ctx == "store"}


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("text/*.jinja")), ids=lambda path: path.stem)
def test_every_name_field_and_macro_that_a_file_uses_exists(path):
    if path.stem == "audit":
        story = AuditStory(audits()["formula"].record, Options())
    else:
        story = Story(report("clustered").subject.record, Options())
    assert not list(faults(path.read_text("utf-8"), story))


@pytest.mark.parametrize(
    "source",
    [
        "{% if false %}{{ record.overall.rows }}{% endif %}",
        "{% macro a(row) %}{{ row.r_square }}{% endmacro %}",
        "{{ say.means.no_such() }}",
        "{{ outcome }}",
        "{{ record.findings | selectattr('is_clear_now') }}",
    ],
)
def test_a_stale_name_would_be_noticed(source):
    assert list(faults(source, Story(report("overlap").subject.record, Options())))


def test_no_class_name_is_used_twice():
    assert not [name for name, count in Counter(c.name for c in CLASSES).items() if count > 1]


def test_bars_and_brackets_in_names_part_no_headings():
    def heads(mark):
        made = analyze(
            frame(),
            "crossed ~ x * soil",
            label={"soil": f"soil {mark}"},
            unit={"crossed": f"kg {mark}"},
            row_noun=f"plots {mark}",
            model={f"less {mark}": "crossed ~ x"},
        )
        return [(h.group, h.text) for t in blocks(Report(made).document, Table) for h in t.heads]

    marked = heads("[a|b]")
    assert ("", "Difference (kg [a|b])") in marked
    assert [tuple(text.replace("[a|b]", "ab") for text in each) for each in marked] == heads("ab")


def with_macro(folder, macro):
    (folder / "text").mkdir()
    (folder / "text" / "geometry.jinja").write_text(macro, "utf-8")
    return Report(report("overlap").subject, template=str(folder)).document


def test_a_table_takes_its_headings_and_their_groups_from_one_macro(tmp_path):
    macro = "{% macro ranks_heads() %} Part | Of {{ record.rows.used }} [P | r] {% endmacro %}"
    (ranks,) = (t for t in blocks(with_macro(tmp_path, macro), Table) if t.key == "ranks")
    assert [(each.group, each.text, each.numeric) for each in ranks.heads] == [
        ("", "Part", False),
        ("Of 120", "P", False),
        ("Of 120", "r", True),
    ]


def test_the_manuals_macros_reword_the_report(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "templates.md").read_text("utf-8")
    macros = re.findall(r"(?s)\{% macro (?:triangle|ranks)_.*?endmacro %\}", manual)
    document = with_macro(tmp_path, "\n".join(macros))
    triangle, r_squared = (
        blocks(document, Figure, "geometry")[0],
        document.results["overall"]["r_squared"],
    )
    assert_says(triangle.caption, "The model explains {} of the total", r_squared)
    assert blocks(document, Table, "geometry")[0].heads[-1].text == "Dimensions"


def test_too_few_headings_are_refused(tmp_path):
    with pytest.raises(InputError, match=r'geometry\.jinja, "ranks_heads" needs 3 headings'):
        with_macro(tmp_path, "{% macro ranks_heads() %} Part | Rank {% endmacro %}")


@pytest.mark.parametrize(
    ("levels", "ordered"),
    [
        (["week 2", "week 10", "week 4"], True),
        (["1-2", "3-9", "10+"], True),
        (["<1l", "1-2l", ">2l"], False),
        (["c200BC", "cAD150", "c4000BC"], False),
        (["barley", "oats", "wheat"], False),
    ],
)
def test_levels_have_an_order_only_if_their_numbers_give_it(levels, ordered):
    made = analyze(frame().assign(crop=levels * 40), "field ~ crop")
    assert Story(made.record, made.options).words.is_ordered("crop") == ordered


def test_counted_rows_of_uneven_spread_name_the_method_that_was_used():
    rows = frame().assign(y=lambda d: d.noise * d.crop.map({"barley": 1, "oats": 3, "wheat": 9}))
    counted = analyze(rows.assign(n=2), "y ~ crop", weights="n", weight_kind="counts")
    (pairs,) = (t for t in blocks(Report(counted).document, Table) if t.key == "differences")
    assert "Games–Howell" in pairs.notes[0]


@pytest.mark.parametrize(("kind", "words"), [("counts", "as counts:"), ("survey", "as survey")])
def test_an_audit_says_what_its_weights_were_taken_as(kind, words):
    rows = frame().assign(n=2)
    made = audit(rows, actual="plain", predicted="total", weights="n", weight_kind=kind)
    assert f"Weights are taken {words}" in prose(Report(made).document, "appendix")
