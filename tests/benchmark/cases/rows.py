"""Many rows and many levels, to the full results file."""

from dataclasses import replace
from pathlib import Path

from tests.benchmark import data
from tests.benchmark.agreement import require_agreement
from tests.benchmark.bench import Bench, Target
from tests.benchmark.programs import PYFIXEST, R_CAR, SCRIPTS, STATSMODELS, Entry, ours, script

FORMULA = f"y ~ {data.LARGE.sum} + a * b"
_COPIES = 10
# "Flat" memory, with room for the allocator's noise.
_FLAT = 1.25


def large(bench: Bench) -> None:
    path = bench.data(data.LARGE)
    tables = script("statsmodels_tables.py", path, FORMULA)
    us, r, *others = bench.race(
        ours(f"anova-report, {bench.rows(data.LARGE):,} rows of CSV", "build", path, FORMULA),
        Entry("R lm + car", script("tables.R", SCRIPTS, path, FORMULA), peer=R_CAR, slow=True),
        Entry("statsmodels", tables, peer=STATSMODELS, slow=True),
        _pyfixest("pyfixest, one fit and no table", path, f"y ~ {data.LARGE.sum} | a^b"),
    )
    bench.agree(us.answers, r, *others)
    bench.aim(
        Target("times faster than R", r.seconds / us.seconds, at_least=6),
        *(Target(f"times faster than {peer.name}", peer.seconds / us.seconds) for peer in others),
        Target("peak GB", us.gigabytes, at_most=0.6),
    )


def levels(bench: Bench) -> None:
    numbers = f"y ~ {data.MANY_LEVELS.sum}"
    small, large = bench.data(data.FEW_LEVELS), bench.data(data.MANY_LEVELS)
    name = f"anova-report, {bench.rows(data.MANY_LEVELS):,} rows"
    few, many, taken_in, peer = bench.race(
        ours(f"{name}, 6 levels", "build", small, f"{numbers} + a"),
        ours(f"{name}, 1,500 levels", "build", large, f"{numbers} + a"),
        ours(f"{name}, 1,500 levels absorbed", "build", large, f"{numbers} + a", "--absorb", "a"),
        _pyfixest("pyfixest, 1,500 levels, one fit and no table", large, f"{numbers} | a"),
    )
    bench.agree(many.answers, peer)
    bench.agree(taken_in.answers, peer)
    bench.aim(Target("time of 1,500 levels over 6", many.seconds / few.seconds, at_most=5))


def absorbed(bench: Bench) -> None:
    numbers, path = f"y ~ {data.CUSTOMERS.sum}", bench.data(data.CUSTOMERS)
    name = f"anova-report, {bench.rows(data.CUSTOMERS):,} rows, 100,000 levels"
    us, peer = bench.race(
        ours(name, "build", path, f"{numbers} + a"),
        _pyfixest("pyfixest, one fit and no table", path, f"{numbers} | a"),
    )
    bench.agree(us.answers, peer)
    bench.aim(
        Target("of pyfixest's time (the goal is 0.5)", us.seconds / peer.seconds, at_most=1),
        Target("peak GB", us.gigabytes, at_most=1),
    )


def parquet(bench: Bench) -> None:
    """The same partition ten times over, so every sum of squares must be ten times as large."""
    path, rows = bench.data(data.LARGE_PARQUET), bench.rows(data.LARGE_PARQUET)
    one, ten = (
        ours(f"anova-report, {count} × {rows:,} rows", "build", _linked(path, count), FORMULA)
        for count in (1, _COPIES)
    )
    small, large = bench.race(one, replace(ten, slow=True))
    sums = {k: v for k, v in small.answers.items() if k.startswith(("rows", "ss_", "type"))}
    require_agreement(large.answers, {k: v * _COPIES for k, v in sums.items()}, "One partition")
    bench.aim(
        Target("time of ten times the rows", large.seconds / small.seconds, at_most=_COPIES),
        Target("memory of ten times the rows", large.gigabytes / small.gigabytes, at_most=_FLAT),
    )


def _pyfixest(name: str, path: Path, formula: str) -> Entry:
    """Its users absorb the factors, which leaves the slopes as they are."""
    return Entry(name, script("pyfixest_fit.py", path, formula), peer=PYFIXEST, slow=True)


def _linked(path: Path, count: int) -> Path:
    """A folder of partitions that take no more disk than one."""
    folder = path.with_name(f"{path.stem}-times{count}")
    folder.mkdir(exist_ok=True)
    for part in (folder / f"part-{i}.parquet" for i in range(count)):
        part.unlink(missing_ok=True)
        part.hardlink_to(path)
    return folder
