"""The three tables by statsmodels: statsmodels_tables.py DATA FORMULA."""

import json
import re
import sys

import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm


def three_tables(fit) -> dict[str, pd.DataFrame]:
    return {f"type{kind}": anova_lm(fit, typ=kind) for kind in (1, 2, 3)}


def answers(fit, tables: dict[str, pd.DataFrame]) -> dict[str, float]:
    found = {"rows": fit.nobs, "ss_residual": fit.ssr}
    for kind, table in tables.items():
        sums = table["sum_sq"].drop(["Intercept", "Residual"], errors="ignore")
        names = [re.sub(r"C\((\w+), Sum\)", r"\1", term) for term in sums.index]
        found |= {f"{kind}/{name}": value for name, value in zip(names, sums, strict=True)}
    return found


if __name__ == "__main__":
    data = pd.read_csv(sys.argv[1], engine="pyarrow", dtype={"a": "category", "b": "category"})
    fit = smf.ols(re.sub(r"\b([ab])\b", r"C(\1, Sum)", sys.argv[2]), data).fit()
    tables = three_tables(fit)
    # It moves factors to the front, so its Type I table answers another question.
    del tables["type1"]
    print(json.dumps(answers(fit, tables)))
