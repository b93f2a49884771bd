"""Write guests.csv: a simulated survey of a hotel's guests. No guest here is real."""

from pathlib import Path

import numpy as np
import pandas as pd

GUESTS = 600
# For each rating: its average, and what one point of it adds to `recommend`.
RATINGS = {
    "staff": (7.8, 0.45),
    "room": (6.0, 0.35),
    "value": (5.6, 0.2),
    "breakfast": (7.0, 0.1),
    "parking": (8.0, 0.0),
    "wifi": (5.0, 0.0),
}


def guests() -> pd.DataFrame:
    """A guest's mood lifts every rating, so each goes with `recommend` when taken alone."""
    random = np.random.default_rng(2026)
    mood, table, score = random.normal(size=GUESTS), pd.DataFrame(), random.normal(6.5, 1.2, GUESTS)
    for name, (average, effect) in RATINGS.items():
        table[name] = (average + mood + random.normal(0, 1.2, GUESTS)).round().clip(1, 10)
        score += effect * (table[name].to_numpy() - average)
    return table.assign(recommend=score.round().clip(0, 10)).astype(int)


if __name__ == "__main__":
    guests().to_csv(Path(__file__).with_name("guests.csv"), index=False)
