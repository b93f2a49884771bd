"""Write one seeded table: simulate.py TABLE_AS_JSON PATH."""

import json
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
from pyarrow import csv, parquet


def simulate(
    rows: int,
    numbers: int,
    levels: list[int],
    extras: bool,
    seed: int,
    visits: int,
    shops: int,
    idle: bool,
) -> pa.Table:
    """All predictors share one cause, so that the types of sums of squares differ."""
    random = np.random.default_rng(seed)
    common, signal, columns = random.normal(size=rows), np.zeros(rows), {}
    for i in range(numbers):
        columns[f"x{i + 1}"] = x = (0.6 * common + random.normal(size=rows)).round(6)
        signal += random.uniform(0.2, 1) * x
    cell = np.ones(rows)
    for name, count in zip("abc", levels, strict=False):
        codes = (count * (random.random(rows) + 0.3 * (common > 0) * random.random(rows))) % count
        codes = codes.astype(int)
        columns[name] = pa.array([f"{name}{level}" for level in range(count)]).take(codes)
        effect = random.normal(size=count)[codes]
        signal += effect
        cell *= effect
    signal += 10 + cell
    if visits:
        columns["who"] = who = np.arange(rows) // visits
        columns["t"] = t = (np.arange(rows) % visits + random.random(rows)).round(3)
        levels_and_slopes = random.normal([0, 0.2], [2, 0.15], (who[-1] + 1, 2))[who]
        signal += levels_and_slopes[:, 0] + levels_and_slopes[:, 1] * t
    if shops:
        shops = min(shops, rows // 10)
        shop = random.integers(shops, size=rows)
        columns["shop"] = pa.array([f"s{number}" for number in range(shops)]).take(shop)
        signal += random.normal(scale=1.5, size=shops)[shop]
    columns["y"] = (signal + random.normal(scale=3, size=rows)).round(6)
    if extras:
        columns["w"] = random.uniform(0.5, 2, rows).round(3)
        columns["cluster"] = random.integers(rows // 50, size=rows)
        columns["p"] = (0.9 * signal + 1).round(6)
    return pa.table(columns | (idle_columns(rows, random) if idle else {}))


def idle_columns(rows: int, random: np.random.Generator) -> dict:
    regions = pa.array(["north", "south", "east", "west", "centre"])
    return {
        "id": np.arange(rows),
        **{f"amount{i}": random.normal(size=rows).round(6) for i in range(4)},
        **{f"code{size}": random.integers(size, size=rows) for size in (10, 100)},
        **{f"region{i}": regions.take(random.integers(5, size=rows)) for i in range(2)},
    }


def write_text(table: pa.Table, path: str) -> None:
    with pa.output_stream(path) as stream:
        csv.write_csv(table, stream, csv.WriteOptions(quoting_style="none"))


def write_sqlite(frame: pd.DataFrame, path: str) -> None:
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql("study", connection, index=False)


WRITERS = {
    "csv": write_text,
    "csv.gz": write_text,
    "parquet": parquet.write_table,
    "xlsx": lambda table, path: table.to_pandas().to_excel(path, index=False, engine="xlsxwriter"),
    "sav": lambda table, path: pyreadstat.write_sav(table.to_pandas(), path),
    "sqlite": lambda table, path: write_sqlite(table.to_pandas(), path),
}

if __name__ == "__main__":
    wanted = json.loads(sys.argv[1])
    write = WRITERS[wanted.pop("suffix")]
    write(simulate(**wanted), sys.argv[2])
