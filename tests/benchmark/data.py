"""The simulated tables, each made once and then kept in a cache."""

import json
import os
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from tests.benchmark.processes import run
from tests.benchmark.programs import script

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "anova-report-bench"
_FEWEST_ROWS = 2_000


@dataclass(frozen=True)
class Table:
    """An outcome y, numbers x1, x2…, and factors a, b… with these counts of levels.

    `extras` adds a weight w, a cluster and a prediction p. With `visits`, each person `who` has
    so many rows, at times t. With `shops`, the rows of each `shop` are alike. `idle` adds nine
    columns that mean nothing. Change `seed` if the simulation changes.
    """

    rows: int
    numbers: int
    levels: tuple[int, ...] = ()
    extras: bool = False
    suffix: str = "csv"
    seed: int = 1
    visits: int = 0
    shops: int = 0
    idle: bool = False

    def scaled(self, scale: float) -> "Table":
        return replace(self, rows=max(round(self.rows * scale), _FEWEST_ROWS))

    @property
    def sum(self) -> str:
        """The numbers, as the terms of a formula."""
        return " + ".join(f"x{i + 1}" for i in range(self.numbers))

    @property
    def file_name(self) -> str:
        shape = "x".join(map(str, (self.rows, self.numbers, *self.levels)))
        visits = f"-{self.visits}visits" if self.visits else ""
        shops = f"-{self.shops}shops{'-idle' * self.idle}" if self.shops else ""
        return f"{shape}{'-extras' * self.extras}{visits}{shops}-seed{self.seed}.{self.suffix}"


@dataclass(frozen=True)
class Study:
    """One of the designs in scripts/simulate_study.py."""

    design: str
    rows: int
    suffix: str = "csv"

    scaled = Table.scaled

    @property
    def file_name(self) -> str:
        return f"{self.design}-{self.rows}.{self.suffix}"


LARGE = Table(5_000_000, 8, (6, 4))
LARGE_PARQUET = replace(LARGE, suffix="parquet")
LARGE_UNUSED = replace(LARGE, shops=500, idle=True)
LARGE_SHOPS = replace(LARGE, shops=100_000)
SHOPS = Table(1_000_000, 3, (6, 4), shops=100_000)
FEW_LEVELS = Table(1_000_000, 3, (6,))
MANY_LEVELS = Table(1_000_000, 3, (1_500,))
CUSTOMERS = Table(1_000_000, 3, (100_000,))
SITES = Table(40_000, 3, (40,))
PEOPLE = Table(500_000, 2, (3,), visits=25)
TERMS = {count: Table(2_000, count) for count in (3, 8, 16, 24)}
TABLES = (LARGE, LARGE_PARQUET, FEW_LEVELS, MANY_LEVELS, CUSTOMERS, SITES, PEOPLE, *TERMS.values())
CLUSTERED = (LARGE_UNUSED, LARGE_SHOPS, SHOPS)


def cached(table: Table | Study, cache: Path) -> Path:
    path = cache / table.file_name
    if not path.exists():
        print(f"Generating {path}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave half a table under the final name.
        partial = path.with_name(f"partial-{path.name}")
        partial.unlink(missing_ok=True)
        if isinstance(table, Study):
            run(script("simulate_study.py", table.design, table.rows, partial))
        else:
            run(script("simulate.py", json.dumps(asdict(table)), partial))
        partial.rename(path)
    _read_through(path)
    return path


def _read_through(path: Path) -> None:
    """Otherwise whoever runs first would pay for the disk."""
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
