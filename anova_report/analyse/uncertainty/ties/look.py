"""Some rows in use, or all, with their residuals and every column, to look for ties among them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from math import ceil
from operator import add
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special

from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded, Layout
from anova_report.design.rows import Integers
from anova_report.fit.models import Models
from anova_report.fit.sandwich import Seen, Whitened
from anova_report.read.arrays import Array
from anova_report.read.bystanders import distinct
from anova_report.read.source import Source

MOST_ROWS = 50_000
_MOST_NUMBERS = 2_000_000
_RUN = 25
_FEW_LABELS = 20
_LEVELS_READ = 3_000
_DATE = re.compile(r"\d{4}[-/.]\d\d?\b|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}\b")
_AMOUNT = re.compile(r"[-+<>(\[$€£¥ ]*(\d+(?:[.,]\d+)?)")
_TAG = re.compile(r"(?=\D)(.*\D)(\d{1,15})")
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")

# A "tag" is a prefix and a number, such as P12. An "amount" has decimals or a unit.
Form = Literal["whole", "amount", "date", "tag", "letter", "word"]


@dataclass(frozen=True, eq=False)
class Labelling:
    """The rows as groups, by one column or two. Among many, a row with a gap is a group alone.

    `values` has a number for each group, where its label holds one, and else NaN.
    """

    columns: tuple[str, ...]
    codes: Integers
    values: Floats
    form: Form

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.codes)

    @property
    def count(self) -> int:
        return len(self.values)

    @cached_property
    def is_counter(self) -> bool:
        """Whether the labels look counted off, as 1, 2, 3 or R1, R2, R3 do."""
        values = self.values[np.isfinite(self.values)]
        dense = self.form == "whole" and np.ptp(values) < 1.25 * len(values)
        return bool(self.form == "tag" or dense)

    def crossed(self, other: "Labelling") -> "Labelling":
        _, codes = np.unique(self.codes * other.count + other.codes, return_inverse=True)
        return Labelling(
            self.columns + other.columns, codes, np.full(codes.max() + 1, np.nan), "tag"
        )

    def is_inside(self, other: "Labelling", share: float = 0.99) -> bool:
        """Whether each of these groups lies within one of the other's, but for a few strays."""
        return bool(np.mean(self.carried(other.codes)[self.codes] == other.codes) >= share)

    def carried(self, values: Integers) -> Integers:
        """A value from each group's rows."""
        own = np.empty(self.count, values.dtype)
        own[self.codes] = values
        return own


def labelling(name: str, cells: Array) -> Labelling:
    codes, numbers, text = distinct(cells)
    met = np.bincount(codes + 1, minlength=len(numbers) + 1)[1:] > 0
    present = np.flatnonzero(met)
    values, form = numbers[present], "whole"
    if text is not None:
        values, form = _read_labels(text.take(present[:_LEVELS_READ]).to_pylist())
        # Past so many, labels are too many to be the steps of a scale.
        values = values if len(values) == len(present) else np.full(len(present), np.nan)
    elif not len(values) or (values != np.round(values)).any():
        form = "amount"
    gaps = codes < 0
    # Among a few labels a gap is one more answer, and must not make them look like many units.
    blanks = np.minimum(np.cumsum(gaps), 1 if len(present) < _FEW_LABELS else len(gaps))
    codes = np.where(gaps, len(present) + blanks - 1, np.append(np.cumsum(met) - 1, 0)[codes])
    return Labelling((name,), codes, np.append(values, np.full(blanks[-1], np.nan)), form)  # type: ignore[arg-type]


def _read_labels(labels: list[str]) -> tuple[Floats, Form]:
    nothing = np.full(len(labels), np.nan)
    if set(labels) <= set(_ROMAN):
        return np.array([_ROMAN.index(label) for label in labels], float), "tag"
    if all(len(label) == 1 and label.isalpha() for label in labels):
        return nothing, "letter"
    if np.mean([bool(_DATE.match(label)) for label in labels]) >= 0.9:
        return nothing, "date"
    tags = [_TAG.fullmatch(label) for label in labels]
    amounts = [_AMOUNT.match(label) for label in labels]
    if np.mean(list(map(bool, amounts))) >= 0.9:
        values = np.array([float(m[1].replace(",", ".")) if m else np.nan for m in amounts])
        # Codes such as 1a, 1b and 2a share their numbers, and the steps of a scale do not.
        if len(np.unique(values)) < 0.6 * len(values) or _are_codes(labels):
            return nothing, "tag"
        return values, "whole" if np.mean([t.isdigit() for t in labels]) >= 0.9 else "amount"
    if np.mean(list(map(bool, tags))) >= 0.9:
        alike = len({m[1] for m in tags if m}) == 1
        return np.array([float(m[2]) if m and alike else np.nan for m in tags]), "tag"
    return nothing, "word"


def _are_codes(labels: list[str]) -> bool:
    """Such as 12-034 or 7f3a9: digits again after something that no number holds."""
    bands = [re.fullmatch(r"(\d+)-(\d+)", label) for label in labels]
    ends = sorted((int(band[1]), int(band[2])) for band in bands if band)
    if all(bands) and all(a[0] < a[1] <= b[0] <= a[1] + 1 for a, b in pairwise(ends)):
        return False  # 0-10, 10-30 and 30-60 are the steps of a scale.
    return bool(np.mean([bool(re.search(r"\d[-_/A-Za-z]+\d|\d{16}", t)) for t in labels]) >= 0.9)


@dataclass(frozen=True, eq=False)
class Look:
    """`factors` and `numbers` are the model's predictors, and `others` the columns outside it."""

    models: Models
    model: Whitened
    rows: Encoded
    factors: Mapping[str, Labelling]
    others: Mapping[str, Labelling]

    @classmethod
    def at(cls, models: Models, model: Whitened, source: Source, throughout: bool) -> "Look":
        """At the first rows, or at short runs of rows `throughout` the data."""
        layout, beside = models.layout, source.bystanders
        width = max(layout.width - layout.by_cell + 1, len(beside.positions) // 2 if beside else 0)
        count = min(MOST_ROWS, _MOST_NUMBERS // width)
        period = ceil(_RUN * models.survey.used / count) if throughout else _RUN
        pieces = list(_rows(layout, source, count, period))
        rows = reduce(add, (encoded for encoded, _ in pieces))
        factors = {
            name: _factor(name, np.concatenate([codes[name] for _, codes in pieces]), levels)
            for name, levels in layout.levels.items()
        }
        if name := layout.roles.absorbed:
            present, codes = np.unique(rows.level, return_inverse=True)
            factors[name] = Labelling((name,), codes, np.full(len(present), np.nan), "tag")
        cells = beside.at(rows.lines) if beside else {}
        return cls(models, model, rows, factors, {n: labelling(n, c) for n, c in cells.items()})

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == self.models.survey.used

    @cached_property
    def seen(self) -> Seen:
        return self.model.see(self.rows)

    @cached_property
    def errors(self) -> Floats:
        """Clipped, so that one wild row cannot make its group seem to differ."""
        errors = self.seen.errors - (0 if self.is_whole else self.seen.errors.mean())
        reach = 3 * np.sqrt(np.mean(errors**2))
        return np.clip(errors, -reach, reach)

    @cached_property
    def evened(self) -> Floats:
        """Normal scores of the residuals' ranks in their cell, which skew cannot upset."""
        cell = self.rows.cell
        cell = np.where(np.bincount(cell)[cell] >= 4, cell, -1)
        ranks = pd.Series((self.seen.errors / (self.errors.std() or 1)).round(9)).groupby(cell)
        return np.asarray(special.ndtri(ranks.rank() / (ranks.transform("size") + 1)))

    @property
    def outcome(self) -> Floats:
        return self.rows.within[:, -1]

    @cached_property
    def ranks(self) -> list[Integers]:
        """Of the outcome, and of the residuals. Equal values have one rank."""
        return [np.unique(v, return_inverse=True)[1] for v in (self.outcome, self.seen.errors)]

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        parts = self.models.layout.roles.numbers
        names = dict.fromkeys(name for part in parts for name in part.expression.columns)
        return {name: self.rows.numbers[name] for name in names if name not in self.factors}

    @cached_property
    def predictors(self) -> dict[str, Labelling]:
        """All as groups, of which a number may have as many as there are rows."""
        grouped = {name: labelling(name, pa.array(v)) for name, v in self.numbers.items()}
        return {name: each for name, each in {**self.factors, **grouped}.items() if each.count > 1}


def _factor(name: str, codes: Integers, levels: tuple[str, ...]) -> Labelling:
    present, codes = np.unique(codes, return_inverse=True)
    labels = pa.array([levels[code] for code in present.tolist()])
    read = labelling(name, labels)
    return Labelling((name,), codes, read.values[read.codes], read.form)


def _rows(
    layout: Layout, source: Source, count: int, period: int
) -> Iterator[tuple[Encoded, dict[str, Integers]]]:
    """At most `count` rows, a run from each `period`, with their levels of the factors."""
    passed = 0
    for partition in source.partitions:
        for rows, encoded in layout.read(partition):
            kept = np.flatnonzero((passed + np.arange(len(rows))) % period < _RUN)[:count]
            passed, codes = passed + len(rows), {}
            for name, known in layout.level_positions.items():
                factor = rows.factor(name)
                places = np.array([known.get(level, -1) for level in factor.levels])
                codes[name] = places[factor.codes[kept]]
            yield encoded[kept], codes
            if not (count := count - len(kept)):
                return
