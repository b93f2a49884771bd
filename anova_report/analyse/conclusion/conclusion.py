"""The order in which the conclusion is drawn, and its record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from anova_report.analyse.conclusion.picture import Picture, picture
from anova_report.analyse.conclusion.shifts import Shift, shifts
from anova_report.analyse.conclusion.topics import Evidence, Topic, topics
from anova_report.analyse.conclusion.verdicts import Tries
from anova_report.analyse.estimates.effects import Means, Prediction
from anova_report.analyse.sums.overlap import Pair, strongest_pairs
from anova_report.analyse.sums.shares import Orders
from anova_report.analyse.sums.tables import Overall
from anova_report.design.layout import Encoded

# The largest share is "ahead" at this many times the next, and "dominant" at this much of R².
AHEAD, DOMINANT = 1.3, 2 / 3
# Under this R², the predictors explain "very little".
VERY_LITTLE = 0.03
# R² is `flattered` by chance if it is this far above its adjusted value, which takes rows
# as separate and so says nothing where the formula groups them.
FLATTERED = 0.05
_PICTURED_SHIFTS = 2
_VISIBLY_MOVED = 0.25


@dataclass(frozen=True)
class Conclusion:
    """`links` are the pairs of topics that overlap or mask each other, the largest first.

    `picture` shows the first topic, and `shift_pictures` a predictor before and after adjusting.
    """

    topics: tuple[Topic, ...]
    tries: Tries
    lead: Literal["dominant", "ahead", "level"]
    model_is_clear: bool
    very_little: bool
    flattered: bool
    shifts: tuple[Shift, ...]
    links: tuple[Pair, ...]
    picture: Picture | None = field(metadata={"stored": False})
    shift_pictures: tuple[tuple[Picture, Picture], ...] = field(metadata={"stored": False})


def conclude(evidence: Evidence, orders: Orders, overall: Overall, sample: Encoded) -> Conclusion:
    effects, found = evidence.effects, topics(evidence)
    total, explained = effects.inference.models.ss_total, sum(topic.share for topic in found)
    moved = shifts(effects, evidence.findings, evidence.sets, orders)
    among = {name: finding.adjusted_for for name, finding in evidence.findings.items()}
    among |= {m.term: m.apart.adjusted_for for each in evidence.sets for m in each.members}
    sides = [topic.terms for topic in found if topic.terms and not topic.dependence]
    plain = [names for names in sides if len(evidence.findings[names[0]].variables) == 1]
    pictured = [each for each in moved if each.verdict in ("reversed", "unmasked")]
    before_and_after = [
        (picture(effects, sample, term, ()), picture(effects, sample, term, among[term], True))
        for term in [each.term for each in pictured[:_PICTURED_SHIFTS]]
    ]
    return Conclusion(
        topics=found,
        tries=evidence.tried,
        lead=_lead(found),
        model_is_clear=evidence.tried.whole.clear or any(t.verdict == "clear" for t in found),
        very_little=max([explained, *(each.weight for each in found)]) < VERY_LITTLE * total,
        flattered=not effects.inference.declared
        and overall.r_squared - (overall.adjusted_r_squared or overall.r_squared) > FLATTERED,
        shifts=moved,
        links=strongest_pairs(effects, plain),
        picture=_leading_picture(evidence, found, moved, among, sample),
        shift_pictures=tuple((raw, after) for raw, after in before_and_after if raw and after),
    )


def _lead(found: Sequence[Topic]) -> Literal["dominant", "ahead", "level"]:
    shares = (topic.weight if topic.kind == "curve" else topic.share for topic in found)
    first, second, *rest = [*sorted(shares, reverse=True), 0.0, 0.0]
    if first >= DOMINANT * (first + second + sum(rest)):
        return "dominant"
    return "ahead" if first >= AHEAD * second else "level"


def _leading_picture(
    evidence: Evidence,
    found: Sequence[Topic],
    moved: Sequence[Shift],
    among: Mapping[str, Sequence[str]],
    sample: Encoded,
) -> Picture | None:
    """The rows are shown as they are, unless they would then belie the finding."""
    told = [each for each in found if each.headline] or [
        each for each in found if each.verdict in ("chance", "unclear") and not each.dependence
    ]
    if not told or told[0].kind in ("dependence", "within", "revised"):
        return None
    term = told[0].terms[0]
    if added := evidence.checked.added_constant:
        # On the log scale, an added constant would set the picture as it does the percentages.
        return _of_means(added.means, term, evidence.findings[term].variables[0])
    for label in (each for each in evidence.checked.labels if each.term == term):
        means = label.retold and label.retold.means
        return _of_means([means] if means else [], term, label.variable)
    adjusted = any(each.term == term and _misleads(each) for each in moved)
    return picture(evidence.effects, sample, term, among[term], adjusted)


def _misleads(shift: Shift) -> bool:
    raw, adjusted = shift.raw.estimate or 0, shift.adjusted.estimate or 0
    return abs(raw - adjusted) > _VISIBLY_MOVED * max(abs(raw), abs(adjusted))


def _of_means(means: Sequence[Means], term: str, variable: str) -> Picture | None:
    for each in (each for each in means if each.variable == variable):
        predictions = (Prediction({variable: mean.level}, mean.value) for mean in each.means)
        return Picture(term, variable, False, tuple(predictions))
    return None
