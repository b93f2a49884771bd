"""How often a comparison raises a flag. As a script, it prints the rates in docs/changes.md."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from anova_report import analyze

ROWS, CLUSTERS = 600, 60
CLASSICAL = {"robust": "none"}
# The kind of noise, the formula and the options.
CASES = {
    "even spread": ("even", "y ~ x + z + g", CLASSICAL),
    "curves and an interaction": ("even", "y ~ poly(x, 2) * g + bs(z, df = 4)", CLASSICAL),
    "weights": ("weighted", "y ~ x + z + g", {"weights": "w", **CLASSICAL}),
    "uneven spread, hc3": ("uneven", "y ~ x + z + g", {"robust": "hc3"}),
    "clusters, cluster": ("clustered", "y ~ x + z + g", {"cluster": "c"}),
    "clusters, cluster, a factor of whole clusters": (
        "clustered",
        "y ~ x + z + region",
        {"cluster": "c"},
    ),
    "uneven spread, by default": ("uneven", "y ~ x + z + g", {}),
    "clusters, by default": ("clustered", "y ~ x + z + g", {}),
    "clusters, ignored": ("clustered", "y ~ x + z + g", CLASSICAL),
    "uneven spread, ignored": ("uneven", "y ~ x + z + g", CLASSICAL),
}


def halves(random, noise):
    """Two random halves of one data set. A cluster stays whole."""
    c, w = random.integers(0, CLUSTERS, ROWS), random.uniform(0.2, 3, ROWS)
    x, other, errors = random.normal(size=(3, ROWS))
    g = random.choice(list("abcd"), ROWS, p=[0.45, 0.3, 0.17, 0.08])
    if noise == "uneven":
        errors *= 0.3 + np.abs(x) + (g == "d")
    elif noise == "weighted":
        errors /= np.sqrt(w)
    elif noise == "clustered":
        x, errors = np.array([x, errors]) + random.normal(size=(2, CLUSTERS))[:, c]
    z = 0.5 * x + other
    y = x + 0.5 * z + (g == "b") + errors
    table = pd.DataFrame({"y": y, "x": x, "z": z, "g": g, "c": c, "w": w})
    # In each half, the regions hold 15, 12, 2 and 1 clusters.
    table["region"] = np.repeat(list("abcd"), [15, 12, 2, 1])[c % 30]
    return table[c < CLUSTERS / 2], table[c >= CLUSTERS / 2]


def rate(case, trials, folder, plant=lambda rows: rows, found=lambda change: change.flags > 0):
    noise, formula, options = CASES[case]
    random, path, hits = np.random.default_rng(8), Path(folder) / "earlier.json", 0
    for _ in range(trials):
        first, second = halves(random, noise)
        path.write_text(json.dumps(analyze(first, formula, **options).results))
        hits += found(analyze(plant(second), formula, compare=path, **options).change)
    return hits / trials


PLANTED = {
    "the outcome rises by 0.4": (
        lambda rows: rows.assign(y=rows.y + 0.4),
        lambda change: change.split.rest.flagged,
    ),
    "x rises by 0.4, and the outcome with it": (
        lambda rows: rows.assign(x=rows.x + 0.4, y=rows.y + 0.4),
        lambda change: change.split.groups[0].difference.flagged,
    ),
    "the slope of x rises by 0.4": (
        lambda rows: rows.assign(y=rows.y + 0.4 * rows.x),
        lambda change: change.effects[0].difference.flagged,
    ),
}


@pytest.mark.parametrize(
    "case", ["even spread", "uneven spread, hc3", "clusters, cluster", "clusters, by default"]
)
def test_random_halves_seldom_raise_a_flag(case, tmp_path):
    # At a true 5%, more than 4 of 30 happens one time in 60.
    assert rate(case, 30, tmp_path) <= 4 / 30


def test_clusters_raise_false_flags_when_they_are_ignored(tmp_path):
    assert rate("clusters, ignored", 10, tmp_path) >= 0.4


@pytest.mark.parametrize("planted", PLANTED)
def test_a_planted_change_is_found(planted, tmp_path):
    assert rate("even spread", 8, tmp_path, *PLANTED[planted]) >= 0.75


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        count = int(sys.argv[1])
        for name in CASES:
            print(f"{name}: {rate(name, count, scratch):.1%}", flush=True)
        for name, planted in PLANTED.items():
            print(f"{name}: {rate('even spread', count // 5, scratch, *planted):.0%}", flush=True)
