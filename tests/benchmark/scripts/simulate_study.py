"""Write one seeded study as CSV: simulate_study.py DESIGN ROWS PATH.

Unlike the tables of simulate.py, these have skewed numbers, groups of uneven size and some gaps.
"""

import sys

import numpy as np
import pandas as pd
from scipy.signal import lfilter

random = np.random.default_rng(7)


def groups(prefix: str, count: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, and that group's effect."""
    codes = random.choice(count, rows, p=random.dirichlet(np.full(count, 8)))
    return np.char.add(prefix, codes.astype(str)), random.normal(size=count)[codes]


def staff(rows: int) -> pd.DataFrame:
    """Independent rows. `bonus` has uneven spread, and `n` is a count."""
    team, by_team = groups("team ", 8, rows)
    site, by_site = groups("site ", 5, rows)
    age, female = random.uniform(20, 65, rows), random.random(rows) < 0.4
    tenure = (age - 20) * random.beta(2, 3, rows)
    signal = 50 + 3 * by_team + by_site + 0.2 * age + 0.3 * tenure - 2 * female
    return pd.DataFrame(
        {
            "month": np.char.mod("2026-%02d", random.integers(1, 13, rows)),
            "team": team,
            "site": site,
            "sex": np.where(female, "F", "M"),
            "age": age,
            "tenure": np.where(random.random(rows) < 0.02, np.nan, tenure),
            "n": 1 + random.poisson(2, rows),
            "pay": signal + random.normal(0, 6, rows),
            "bonus": signal / 10 + random.normal(0, 1 + tenure / 10),
        }
    )


def pupils(rows: int) -> pd.DataFrame:
    """Classes of about 25 within schools of about 200, marked by one of 60 markers."""
    classes = np.sort(random.integers(rows // 25, size=rows))
    schools = classes // 8
    marker, by_marker = groups("marker ", 60, rows)
    funding, by_school, slope = random.normal(size=(3, schools[-1] + 1))[:, schools]
    hours = random.gamma(4, 1, rows)
    signal = 60 + funding + 3 * by_school + random.normal(0, 2, classes[-1] + 1)[classes]
    mark = signal + (1 + 0.3 * slope) * hours + by_marker + random.normal(0, 6, rows)
    columns = {"school": np.char.mod("S%d", schools), "class": np.char.mod("C%d", classes)}
    return pd.DataFrame(
        columns | {"marker": marker, "funding": funding, "hours": hours, "mark": mark}
    )


def series(rows: int) -> pd.DataFrame:
    heat, wind, noise = lfilter([1], [1, -0.8], random.normal(size=(3, rows)))
    return pd.DataFrame({"heat": heat, "wind": wind, "load": 100 + heat - 0.5 * wind + 2 * noise})


def split_plot(rows: int) -> pd.DataFrame:
    cells = np.indices((rows // 12, 3, 4)).reshape(3, -1)
    block, water, variety = cells
    plots = random.normal(size=(rows // 12, 3)) + random.normal(size=(rows // 12, 1))
    crop = 6 + plots[block, water] + 0.3 * water + 0.1 * variety + random.normal(size=len(block))
    names = {"water": np.char.mod("w%d", water), "variety": np.char.mod("v%d", variety)}
    return pd.DataFrame({"block": block, **names, "crop": crop})


def visits(rows: int) -> pd.DataFrame:
    """A line a patient, and a column a visit."""
    arm, effect = groups("arm ", 3, rows)
    course = 50 + (effect[:, None] + random.normal(0, [8, 4, 4, 6], (rows, 4))).cumsum(axis=1)
    return pd.DataFrame(course, columns=["v1", "v2", "v3", "v4"]).assign(arm=arm)


if __name__ == "__main__":
    designs = {each.__name__: each for each in (staff, pupils, series, split_plot, visits)}
    designs[sys.argv[1]](int(sys.argv[2])).round(3).to_csv(sys.argv[3], index=False)
