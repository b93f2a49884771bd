"""Rows that belong together, in a column that the formula does not name."""

from tests.benchmark import data
from tests.benchmark.agreement import require_agreement
from tests.benchmark.bench import Bench, Target, Timing
from tests.benchmark.errors import BenchmarkError
from tests.benchmark.programs import ours


def unused(bench: Bench) -> None:
    formula, rows = f"y ~ {data.LARGE.sum} + a * b", bench.rows(data.LARGE)
    plain, wide = bench.race(
        ours(f"anova-report, {rows:,} rows of CSV", "build", bench.data(data.LARGE), formula),
        ours("with ten unused columns", "build", bench.data(data.LARGE_UNUSED), formula),
    )
    _require_units(plain, [])
    _require_units(wide, ["units/shop"])
    bench.aim(
        Target("time with ten unused columns", wide.seconds / plain.seconds, at_most=1.5),
        Target("peak GB", wide.gigabytes, at_most=0.6),
    )


def many(bench: Bench) -> None:
    for table in (data.SHOPS, data.LARGE_SHOPS):
        command = "build", bench.data(table), f"y ~ {table.sum} + a * b"
        name = f"{bench.rows(table):,} rows in {table.shops:,} clusters"
        found, named = bench.race(
            ours(f"anova-report, {name}, found", *command),
            ours(f"anova-report, {name}, named", *command, "--cluster", "shop"),
        )
        _require_units(found, ["units/shop"])
        sums = {key: v for key, v in named.answers.items() if key.startswith(("type", "units"))}
        require_agreement(found.answers, sums, "--cluster")
        peak = max(found.gigabytes, named.gigabytes)
        bench.aim(Target(f"peak GB, {name}", peak, at_most=0.6))


def _require_units(timing: Timing, expected: list[str]) -> None:
    if (found := [key for key in timing.answers if key.startswith("units/")]) != expected:
        raise BenchmarkError(f"{timing.name}: the errors allow for {found}, not for {expected}.")
