from anova_report.explain.document import Paragraph
from anova_report.render.formats import terminal
from anova_report.render.measure import columns
from tests.render import samples


def test_the_summary(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    alert = Paragraph("Ten rows lack a smoking status, and were left out.", "Caution.", "alert")
    blocks = (alert, samples.effects(), samples.effects("more", detail=True))
    assert terminal(samples.document(*blocks)).splitlines() == [
        "Birthweight",
        "===========",
        "A study",
        "",
        "! Caution. Ten rows lack a smoking status, and",
        "! were left out.",
        "",
        "Table 1. Effects in real units.",
        "───────────────────────────────────────────",
        "Effect   Estimate       95% interval  Share",
        "───────────────────────────────────────────",
        "Slopes",
        "An inch     1.17     0.74  to  1.60    2.1%",
        "A pound     0.074    0.021 to  0.127  12.5%",
        "Smoker     −9.1    −11.1   to −7.1     none",
        "───────────────────────────────────────────",
    ]


def test_only_the_main_sections_give_tables():
    text = terminal(samples.realistic())
    assert ("Table 2." in text, "Table 3." in text, text.count("Alone, height")) == (True, False, 1)


def test_hostile_text_is_harmless_and_fits(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    text = terminal(samples.hostile("中文" * 30, "\x9b2J\u202e\r"))
    assert all(line.isprintable() and columns(line) <= 60 for line in text.split("\n"))
    for expected in (*samples.TRICKS, r"\x1b[31mred\x00", r"\x9b2J\u202e\r", "1,000,002,023.0"):
        assert expected in text
