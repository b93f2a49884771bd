"""One feature through Python, timed after the imports: our_python.py FEATURE_AS_JSON DATA..."""

import json
import sys
from time import perf_counter, process_time

import pandas as pd

import anova_report


def seconds(feature: dict, path: str) -> tuple[float, float]:
    """On the clock, and on the processors."""
    data = pd.read_parquet(path) if feature["frame"] else path
    work = anova_report.audit if feature["command"] == "audit" else anova_report.analyze
    start, used = perf_counter(), process_time()
    report = anova_report.Report(work(data, feature["formula"], **feature["settings"]))
    if feature["output"]:
        report.write(feature["output"])
    else:
        str(report)
    return perf_counter() - start, process_time() - used


wanted, (small, large) = json.loads(sys.argv[1]), sys.argv[2:]
# Renderers and readers are imported on first use.
seconds(wanted, small)
(first, _), (second, cpu) = seconds(wanted, small), seconds(wanted, large)
print(json.dumps({"small": first, "large": second, "cpu": cpu}))
