"""Sentences that were compiled once serve every template folder."""

import jinja2

from anova_report.explain.templating import compiled
from anova_report.explain.templating.sentences import load_sentences


def test_a_second_report_compiles_no_shipped_file(tmp_path, monkeypatch):
    compiled.compile_shipped()
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert load_sentences(str(tmp_path)).words.rows(1200, "births").endswith("births")


def test_an_edited_macro_or_notation_takes_effect(tmp_path):
    (tmp_path / "text").mkdir()
    said = []
    for count, mark in ((1200, ","), (1200, "."), (3400, ".")):
        macro = f"{{% macro title() %}}{{{{ {count} }}}}{{% endmacro %}}"
        (tmp_path / "text" / "sums.jinja").write_text(macro)
        (tmp_path / "numbers.toml").write_text(f'thousands = "{mark}"')
        said.append(load_sentences(str(tmp_path)).sums.title())
    assert said == ["1,200", "1.200", "3.400"]
