"""A folder of templates and a number format can translate a whole report."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

import pytest
from jinja2.filters import FILTERS

from anova_report.explain.templating import sentences
from anova_report.explain.templating.sentences import load_sentences
from anova_report.explain.templating.template_folder import SHIPPED
from tests.explain.cases import CASES, report
from tests.explain.library import documents, masthead, section_lines

MACRO = re.compile(r"\{%-? macro ((\w+)\((.*?)\)) -?%\}(.*?)\{%-? endmacro", re.DOTALL)
ENGLISH = re.compile(r"[A-Za-z]+|\d+(?:[.,]\d+)+|%")
NUMBERS = 'decimal = "·"\nthousands = "’"\npercent = "٪"\nrange = "‥"\npowers = {}'
# Symbols, and the names of functions, formats and programs, which no language changes.
NEUTRAL = (
    "I II III J H n HC log data csv PDF HTML anova report Python statsmodels numpy scipy pandas"
)
CONDITION = CASES["saturated"][1]["where"]
NOT_TEXT = re.compile(r"\b[0-9a-fж]{50,}\b|\d+\.\d+\.\d+\w*")


def macro_files():
    return {path: MACRO.findall(path.read_text("utf-8")) for path in SHIPPED.glob("text/*.jinja")}


def foreign(text, source):
    """What the macro's own source wrote turns foreign. Words that came from Python do not."""
    own = set(ENGLISH.findall(source.lower()))
    return ENGLISH.sub(lambda word: "ж" if word[0].lower() in own else word[0], text)


@pytest.fixture
def translation(tmp_path, monkeypatch):
    monkeypatch.setitem(FILTERS, "foreign", foreign)
    # The folder stays as it is, so it need not be compiled again for each report.
    monkeypatch.setattr(sentences, "_read_folder", cache(sentences._read_folder))
    (tmp_path / "numbers.toml").write_text(NUMBERS, "utf-8")
    (tmp_path / "text").mkdir()
    for path, macros in macro_files().items():
        lines = []
        for head, _, _, body in macros:
            start = (
                f"{{% macro {head} %}}{{% filter foreign({' '.join(ENGLISH.findall(body))!r}) %}}"
            )
            lines.append(start + body + "{% endfilter %}{% endmacro %}")
        (tmp_path / "text" / path.name).write_text("\n".join(lines), "utf-8")
    return tmp_path


def english_in(document):
    """All but code, and the words of the data and of the analyst."""
    results = document.results
    earlier = (results.get("change") or {}).get("earlier", {}).get("levels", {})
    own = [(each["name"], each["levels"]) for each in results.get("columns", ())]
    given = f"{NEUTRAL} {own} {list(earlier.values())} {results.get('formula')}"
    given += " yield rain kg mm" if own else " plain x free soil clay sand peat"
    given += " plot plots site sites"  # Columns outside the formula, which the checks can name.
    known = set(ENGLISH.findall(given.lower()))
    lines = [*masthead(document)]
    lines += [line for each in document.sections for line in section_lines(document, each)]
    for mark, text in lines:
        words = ENGLISH.findall(NOT_TEXT.sub("", text.replace(CONDITION, "").lower()))
        if mark not in ("[r]", "[shell]") and not known.issuperset(words):
            yield text


def test_a_translation_leaves_no_english_word_or_number(translation):
    translated = documents(template=str(translation))
    left = {text for document in translated.values() for text in english_in(document)}
    assert not left, "\n".join(sorted(left))


def test_a_word_that_python_supplies_would_be_noticed(translation):
    say = load_sentences(str(translation)).means
    assert say.pair(group="1", other="2") == "1 ж 2"
    assert say.pair(group="the rest", other="2.5") == "the rest ж 2.5"
    assert list(english_in(report("overlap").document))


def test_no_macro_is_unused():
    paths = [*Path(str(files("anova_report"))).rglob("*.py"), *SHIPPED.rglob("*.jinja")]
    paths += [*SHIPPED.glob("*.html"), *SHIPPED.glob("*.xml"), *SHIPPED.glob("*.css")]
    sources = {path: path.read_text("utf-8") for path in paths}
    everything, unused = "\n".join(sources.values()), []
    for file, macros in macro_files().items():
        # A file's macros are called where it is named, or in the package named after it.
        named = re.compile(rf"\b{file.stem}\b")
        users = "\n".join(t for p, t in sources.items() if named.search(f"{p.parent.name} {t}"))
        for _, name, _, _ in macros:
            # Some are looked up by a kind of result, such as "hidden rows", or as part of a block.
            kind = re.sub("_(lead|row|caption|alt|heads|note)$", "", name).replace("_", "[-_ ]")
            called = re.search(rf'(?:say|\b{file.stem})\.{name}\b|"{name}"', users)
            if not (called or name in ("title", "question") or re.search(f'"{kind}"', everything)):
                unused.append(f"{file.stem}.{name}")
    assert not unused, " ".join(unused)
