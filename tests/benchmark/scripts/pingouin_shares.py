"""Shares by pingouin, timed within the process: pingouin_shares.py DATA [RESAMPLES]."""

import json
import sys
from time import perf_counter

import pandas as pd
import pingouin


def shares(rows: pd.DataFrame) -> dict[str, float]:
    fit = pingouin.linear_regression(rows.drop(columns="y"), rows["y"], relimp=True)
    total = rows["y"].var() * (len(rows) - 1)
    return (fit.set_index("names")["relimp"].drop("Intercept") * total).to_dict()


data = pd.read_csv(sys.argv[1], engine="pyarrow")
start = perf_counter()
found = shares(data)
if sys.argv[2:]:
    start = perf_counter()
    for seed in range(int(sys.argv[2])):
        shares(data.sample(frac=1, replace=True, random_state=seed))
seconds = perf_counter() - start
print(json.dumps({"seconds": seconds} | {f"importance/{k}": v for k, v in found.items()}))
