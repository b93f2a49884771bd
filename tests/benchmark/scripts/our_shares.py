"""Our shares, timed within the process: our_shares.py DATA REPEATS [RESAMPLES]."""

import json
import sys
from time import perf_counter

import pandas as pd

from anova_report import analyze
from anova_report.analyse.sums.shares import over_orders
from anova_report.fit.driver import Driver
from anova_report.fit.preparing import prepare
from anova_report.options import Options
from anova_report.planning import plan

FORMULA = "y ~ ."


def seconds(work, *arguments, **settings) -> float:
    start = perf_counter()
    work(*arguments, **settings)
    return perf_counter() - start


def exact_shares(data: pd.DataFrame) -> float:
    """On new models each time, since those of an analysis remember their fits."""
    planned = plan(data, FORMULA, Options(), auditing=False)
    with Driver(None) as driver:
        models = prepare(planned.source, planned.formula, planned.options, driver)
        groups = {term.name: frozenset({i}) for i, term in enumerate(models.terms)}
        return seconds(over_orders, models, groups, 0)


data, turns = pd.read_csv(sys.argv[1], engine="pyarrow"), range(int(sys.argv[2]))
shares = analyze(data, FORMULA).record.importance
whole = min(seconds(analyze, data, FORMULA) for _ in turns)
if sys.argv[3:]:
    resampled = min(seconds(analyze, data, FORMULA, bootstrap=int(sys.argv[3])) for _ in turns)
    times = {"seconds": resampled - whole, "whole": resampled}
else:
    times = {"seconds": min(exact_shares(data) for _ in turns), "whole": whole}
print(json.dumps(times | {f"importance/{share.term}": share.shapley for share in shares}))
