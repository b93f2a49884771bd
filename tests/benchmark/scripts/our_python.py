"""One feature through Python, timed after the imports: our_python.py FEATURE_AS_JSON DATA..."""

import json
import sys
from time import perf_counter

import pandas as pd

import anova_report


def seconds(feature: dict, path: str) -> float:
    data = pd.read_parquet(path) if feature["frame"] else path
    work = anova_report.audit if feature["command"] == "audit" else anova_report.analyze
    start = perf_counter()
    report = anova_report.Report(work(data, feature["formula"], **feature["settings"]))
    if feature["output"]:
        report.write(feature["output"])
    else:
        str(report)
    return perf_counter() - start


wanted, (small, large) = json.loads(sys.argv[1]), sys.argv[2:]
# Renderers and readers are imported on first use.
seconds(wanted, small)
print(json.dumps({"small": seconds(wanted, small), "large": seconds(wanted, large)}))
