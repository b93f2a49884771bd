"""An analyst's own script, with 4 tables and 5 plots: plain_report.py DATA FORMULA OUTPUT."""

import base64
import io
import json
import sys
from pathlib import Path

import jinja2
import pandas as pd
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from scipy.stats import probplot
from statsmodels_tables import answers, three_tables

PAGE = """<!doctype html><meta charset="utf-8"><title>Analysis of variance</title>
<style>body { font-family: sans-serif } td, th { padding: 2px 8px } img { width: 12cm }</style>
<h1>{{ formula }}</h1>
{% for name, table in tables.items() %}<h2>{{ name }}</h2>{{ table.round(3).to_html() }}{% endfor %}
{% for plot in plots %}<p><img src="data:image/png;base64,{{ plot }}">{% endfor %}"""


def picture(title: str, draw) -> str:
    """As PNG, which WeasyPrint lays out faster than a scatter in SVG."""
    figure, file = Figure(figsize=(6, 4)), io.BytesIO()
    draw(figure.add_subplot(title=title))
    figure.savefig(file, format="png")
    return base64.b64encode(file.getvalue()).decode()


def five_plots(fit, sums: pd.Series) -> list[str]:
    leverage = fit.get_influence().hat_matrix_diag
    return [
        picture("Data", lambda axes: axes.scatter(fit.model.exog[:, 1], fit.model.endog, s=6)),
        picture("Sums of squares", lambda axes: axes.barh(sums.index, sums)),
        picture("Residuals", lambda axes: axes.scatter(fit.fittedvalues, fit.resid, s=6)),
        picture("Normal quantiles", lambda axes: probplot(fit.resid, plot=axes)),
        picture("Leverage", lambda axes: axes.scatter(leverage, fit.resid, s=6)),
    ]


path, formula, output = sys.argv[1:]
fit = smf.ols(formula, pd.read_csv(path, engine="pyarrow")).fit()
tables = three_tables(fit)
coefficients = pd.DataFrame({"estimate": fit.params, "std_error": fit.bse, "p": fit.pvalues})
page = jinja2.Template(PAGE).render(
    formula=formula,
    tables={"coefficients": coefficients, **tables},
    plots=five_plots(fit, tables["type2"]["sum_sq"].drop("Residual")),
)
if output.endswith(".pdf"):
    from weasyprint import HTML

    HTML(string=page).write_pdf(output)
else:
    Path(output).write_text(page, encoding="utf-8")
print(json.dumps(answers(fit, tables)))
