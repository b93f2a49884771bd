"""Run once by the fork server, so that every worker starts with the slow imports done."""

import gc
import signal
from importlib import import_module

from anova_report.run.console import quieten_libraries

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer.
quieten_libraries()
gc.set_threshold(200_000)  # Imports make many objects and no garbage.
for module in ("run.one_report", "render.figures.drawing", "render.html"):
    import_module(f"anova_report.{module}")
import_module("statsmodels.regression.linear_model")
import_module("statsmodels.stats.diagnostic")
gc.freeze()  # Or each worker would scan, and so copy, all that the imports made.
