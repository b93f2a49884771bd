"""Write visits.sqlite: simulated waits at three clinics in six months. No clinic here is real."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

VISITS = 250
SITES = ("Harbour", "Hillside", "Riverside")
MONTHS = ("2026-10", "2026-11", "2026-06", "2026-07", "2026-08", "2026-09")


def visits() -> list[tuple[str, str, int, int, str, float]]:
    random, rows = np.random.default_rng(2026), []
    for month in MONTHS:
        for site in SITES:
            changed = site if month == "2026-11" else None
            queue = random.poisson(7 if changed == "Harbour" else 5, VISITS)
            staff = random.integers(3, 11, VISITS)
            walk_in = random.random(VISITS) < 0.4
            extra = 15 if changed == "Riverside" else 5
            wait = 28 + 2.5 * queue - 1.2 * staff + extra * walk_in + random.normal(0, 6, VISITS)
            booking = np.where(walk_in, "walk-in", "booked")
            columns = (column.tolist() for column in (queue, staff, booking, wait.round(1)))
            rows += [(month, site, *row) for row in zip(*columns, strict=True)]
    return rows


if __name__ == "__main__":
    path = Path(__file__).with_name("visits.sqlite")
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(
            "CREATE TABLE visits "
            "(month TEXT, site TEXT, queue INTEGER, staff INTEGER, booking TEXT, wait REAL)"
        )
        database.executemany("INSERT INTO visits VALUES (?, ?, ?, ?, ?, ?)", visits())
