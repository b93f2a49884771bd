"""Where Types I, II and III agree, and whose verdict depends on the type."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from anova_report.analyse.estimates.effects import Finding
from anova_report.analyse.sums.overlap import ROUNDING
from anova_report.analyse.sums.tables import TermTest


@dataclass(frozen=True)
class Disagreement:
    """Terms that are clear by this `type` and not by Type II, and the reverse."""

    type: str
    only_here: tuple[str, ...]
    only_by_type2: tuple[str, ...]


@dataclass(frozen=True)
class TypeAgreement:
    """`alike` groups neighbouring types whose sums are the same, as (("I",), ("II", "III")).

    `restated` are the findings whose verdict is not that of their row in Type II.
    """

    alike: tuple[tuple[str, ...], ...]
    disagreements: tuple[Disagreement, ...]
    restated: tuple[str, ...]


def type_agreement(
    types: Mapping[str, Sequence[TermTest]], findings: Sequence[Finding], ss_total: float
) -> TypeAgreement:
    alike: list[tuple[str, ...]] = []
    for name, rows in types.items():
        joins = alike and _same_sums(types[alike[-1][-1]], rows, ss_total)
        alike.append((*alike.pop(), name) if joins else (name,))
    partial = {row.term: row.test.clear for row in types["II"] if row.test.p_value is not None}
    single = (each for each in findings if len(each.terms) == 1 and each.terms[0] in partial)
    restated = (each.term for each in single if each.test.clear != partial[each.terms[0]])
    return TypeAgreement(tuple(alike), tuple(_disagreements(types)), tuple(restated))


def _same_sums(ours: Sequence[TermTest], theirs: Sequence[TermTest], ss_total: float) -> bool:
    return all(
        a.test.df == b.test.df and abs(a.test.sum_sq - b.test.sum_sq) <= ROUNDING * ss_total
        for a, b in zip(ours, theirs, strict=True)
    )


def _disagreements(types: Mapping[str, Sequence[TermTest]]) -> Iterator[Disagreement]:
    for name in ("I", "III"):
        differing = [
            row
            for row, partial in zip(types[name], types["II"], strict=True)
            if None not in (row.test.p_value, partial.test.p_value)
            and row.test.clear != partial.test.clear
        ]
        if differing:
            here = tuple(row.term for row in differing if row.test.clear)
            yield Disagreement(name, here, tuple(r.term for r in differing if not r.test.clear))
