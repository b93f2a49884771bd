"""Real reports, from the birthweight example and from simulated data."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from anova_report import Report, analyze, api, audit, planning
from anova_report.run.jobs import jobfile

EXAMPLES = Path(__file__).parents[2] / "examples"
BABIES = EXAMPLES / "birthweight" / "babies.csv"
ESCAPE, SPELT_ESCAPE = "\x1b[31mred", r"\x1b[31mred"
TRICKS = ("<b>R&D", "{{ 7*7 }}", "$5 to $9", "_base", "=1+1", "a|b", 'it\'s "so"', ESCAPE)
SHOWN = (*TRICKS[:-1], SPELT_ESCAPE)


def simulated(rows: int = 240) -> pd.DataFrame:
    generator = np.random.default_rng(0)
    a, noise, error = generator.normal(size=(3, rows))
    g, h = generator.choice(["low", "mid", "high"], rows), generator.choice(["in", "out"], rows)
    y = 5 + a + noise + (g == "low") * (1 + a) + error
    return pd.DataFrame({"y": y, "a": a, "b": a + noise, "g": g, "h": h})


@cache
def birthweight() -> Report:
    return Report(analyze(BABIES, "bwt ~ height + weight + smoke", unit={"bwt": "oz"}))


@cache
def interaction() -> Report:
    return Report(analyze(simulated(), "y ~ a * g + b"), paper="letter")


@cache
def awkward() -> Report:
    """Long names, other scripts, very large numbers and a three-way interaction."""
    frame = simulated().assign(y=lambda frame: 1e6 * frame.y)
    labels = {
        "y": "average_monthly_household_electricity_use_kwh",
        "a": "total_floor_area_of_the_dwelling_in_sq_metres",
        "b": "Доход домохозяйства",
        "h": "城市",
    }
    return Report(analyze(frame, "y ~ a * g * h + b", label=labels))


@cache
def ridge() -> Report:
    return Report(audit(simulated(), "y ~ a + b"))


@cache
def example(name: str, **settings: str) -> Report:
    """The report of a job in examples/, on all its rows."""
    job = jobfile.load(EXAMPLES / name)
    options = job.filled_options("all", "all").updated({"compare": None, **settings})
    plan = planning.plan(job.source, job.formula, options, auditing=job.auditing)
    return Report(api.run(plan))


def tricky(folder: Path) -> Report:
    """Each trick is a level, and is in the title, a column's name and a label, under a prefix."""
    frame = simulated().assign(g=TRICKS * 30)
    frame["y"] += np.arange(len(frame)) % len(TRICKS)
    frame.rename(columns={"a": named("column", TRICKS)}).to_csv(folder / "data.csv", index=False)
    formula = f"y ~ `{named('column', TRICKS)}` + b + g"
    analysis = analyze(folder / "data.csv", formula, label={"b": named("label", TRICKS)})
    return Report(analysis, title=named("Title", TRICKS))


def named(prefix: str, tricks: tuple[str, ...]) -> str:
    return " ".join([prefix, *tricks])
