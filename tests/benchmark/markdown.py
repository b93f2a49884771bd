"""The figures as Markdown, ready for the docs."""

from math import isnan

from tests.benchmark import machine, programs
from tests.benchmark.bench import Bench, Growth, Target, Timing

_TARGETS = "| case | measure | value | target | met |\n|---|---|--:|---|---|"
_TIMES = "| case | program | seconds | best of | peak GB |\n|---|---|--:|--:|--:|"
_GROWTH = (
    "| feature | route | rows | seconds for a tenth | seconds | growth | CPU seconds | peak GB |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|"
)
_TIMES_NOTE = (
    "Wall time of the whole process, unless marked. "
    "Memory is the resident total of the process and its workers."
)
_GROWTH_NOTE = "One run each. The command line is a whole process; Python leaves out the imports."


def page(bench: Bench) -> str:
    sections = [
        _table("Targets", _scale_note(bench), _TARGETS, [_target(*row) for row in bench.targets]),
        _table("Times", _TIMES_NOTE, _TIMES, [_timing(*row) for row in bench.timings]),
        _table("Features", _GROWTH_NOTE, _GROWTH, [_growth(row) for row in bench.growths]),
        _list("Machine", [machine.hardware(), machine.software(), *_peer_versions(bench)]),
        _list("Problems", bench.problems) or "All the answers that were compared agree.",
    ]
    return "\n\n".join(filter(None, sections))


def _scale_note(bench: Bench) -> str:
    if bench.scale == 1:
        return "At full size."
    return f"At {bench.scale:g} times full size. The targets are set for full size."


def _peer_versions(bench: Bench) -> list[str]:
    return list(filter(None, map(programs.versions, bench.peers)))


def _target(case: str, target: Target) -> list[str]:
    cells = [case, target.name, _number(target.value)]
    if target.at_least is not None:
        bound, met = f"at least {target.at_least:g}", target.value >= target.at_least
    elif target.at_most is not None:
        bound, met = f"at most {target.at_most:g}", target.value <= target.at_most
    else:
        return [*cells, "", ""]
    return [*cells, bound, "" if isnan(target.value) else "yes" if met else "**no**"]


def _timing(case: str, timing: Timing) -> list[str]:
    return [case, timing.name, _number(timing.seconds), str(timing.runs), _number(timing.gigabytes)]


def _growth(row: Growth) -> list[str]:
    numbers = (row.small, row.large, row.large / row.small, row.cpu, row.gigabytes)
    return [row.feature, row.route, f"{row.rows:,}", *map(_number, numbers)]


def _number(value: float) -> str:
    if isnan(value):
        return "missing"
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def _table(title: str, note: str, head: str, rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([f"## {title}", "", note, "", head, *lines]) if rows else ""


def _list(title: str, items: list[str]) -> str:
    return "\n".join([f"## {title}", "", *(f"- {item}" for item in items)]) if items else ""
