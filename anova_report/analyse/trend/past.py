"""The runs of earlier periods, from the results files that `history` matches."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from anova_report.analyse.change.baseline import Baseline
from anova_report.analyse.change.comparison import Reason, mismatch
from anova_report.analyse.change.earlier import read_run
from anova_report.analyse.estimates.effects import Effects
from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.keeping import buckets

MOST_PERIODS = 24
_DIGITS = re.compile(r"[0-9]+")

Unused = Reason | Literal["unreadable", "period"]


@dataclass(frozen=True)
class Past:
    """`runs` are oldest first. `passed_over` counts the files that could not be used, by reason."""

    runs: tuple[Baseline, ...]
    passed_over: dict[Unused, int]


def require_order(period: str | None) -> None:
    """Periods are put in order by their numbers, from the left."""
    numbers = _DIGITS.findall(period or "")
    if not numbers or (len(numbers[0]) < 4 and any(len(each) == 4 for each in numbers)):
        raise InputError(
            "--history needs a period that can be put in order, with any year first, "
            "such as --period 2026-11."
        )


def read_past(now: Baseline, group: str | None, effects: Effects, options: Options) -> Past:
    """Of two files for one period, that with the later path counts."""
    require_order(options.period)
    place, runs, groups, unused = _place(options.period), {}, set(), Counter[Unused]()
    pattern = buckets.place(str(options.history))
    for path in buckets.matching(pattern if buckets.bucket_of(pattern) else pattern.expanduser()):
        if not (found := read_run(path)):
            unused["unreadable"] += 1
            continue
        run, own_group = found
        # "north-*.json" matches the files of "north-east" too.
        if None not in (group, own_group) and group != own_group:
            continue
        if _DIGITS.split(run.period or "") != _DIGITS.split(options.period or ""):
            unused["period"] += 1
        elif _place(run.period) < place:
            groups.add(own_group)
            if reason := mismatch(run, now, effects, options):
                unused[reason] += 1
            else:
                runs[_place(run.period)] = run.withheld() if options.private else run
    if len(groups - {None}) > 1:
        raise InputError("--history matches the results of several groups. Name only one's.")
    return Past(tuple(runs[each] for each in sorted(runs)[-MOST_PERIODS:]), dict(unused))


def _place(period: str | None) -> tuple[int, ...]:
    return tuple(map(int, _DIGITS.findall(period or "")))
