"""An audit's own sections: findings for a manager, then the sums behind them."""

from anova_report.explain import audit_exhibits as exhibits
from anova_report.explain import audit_sentences as sentences
from anova_report.explain.audit_wording import Wording
from anova_report.explain.document import Block, Paragraph, Section


def findings(wording: Wording, alerts: list[Paragraph], notes: list[Paragraph]) -> Section:
    blocks: list[Block] = [*alerts, sentences.verdict(wording)]
    blocks += [sentences.finding(wording, row) for row in wording.shown]
    blocks += [sentences.which_to_quote(wording), *notes, exhibits.triangles(wording)]
    if wording.record.formula:
        blocks.append(sentences.in_sample())
    question = "Do the explained and unexplained parts add up, and which R² should be quoted?"
    return Section("findings", "Findings", question, tuple(blocks))


def details(wording: Wording) -> Section:
    blocks = (
        sentences.reasons(wording),
        exhibits.sums_table(wording),
        exhibits.rivals_table(wording),
        exhibits.calibration_table(wording),
        exhibits.calibration_plot(wording),
    )
    return Section(
        "audit", "The audit", "How large is the gap, and where does it come from?", blocks
    )
