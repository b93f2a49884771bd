"""Each feature alone, on some rows and on ten times as many, to show what grows too fast."""

import json
from dataclasses import asdict, dataclass, field, replace

from tests.benchmark.agreement import Answers, read_results, require_agreement
from tests.benchmark.bench import Bench, Growth
from tests.benchmark.data import Table
from tests.benchmark.errors import BenchmarkError
from tests.benchmark.processes import Command
from tests.benchmark.programs import COMMAND_LINE, Entry, script

_STUDY = Table(1_000_000, 3, (6, 4, 3), extras=True)
_WIDE = Table(100_000, 100)
# Few enough rows for a workbook.
_SHORT = Table(200_000, 3, (6, 4))
_RESULTS = "results.json"


@dataclass(frozen=True)
class Feature:
    """`table` is the larger size. Without an `output` the report goes to the terminal."""

    table: Table
    formula: str | None = f"y ~ {_SHORT.sum} + a + b"
    settings: dict[str, object] = field(default_factory=dict)
    command: str = "build"
    output: str | None = _RESULTS
    frame: bool = False

    @property
    def tables(self) -> tuple[Table, Table]:
        return replace(self.table, rows=self.table.rows // 10), self.table


def _source(suffix: str, **settings: str) -> Feature:
    return Feature(replace(_SHORT, suffix=suffix), settings=settings)


_SOURCES = {
    "csv": _source("csv"),
    "gzip": _source("csv.gz"),
    "parquet": _source("parquet"),
    "excel": _source("xlsx"),
    "spss": _source("sav"),
    "sqlite": _source("sqlite", query="select * from study"),
    "dataframe": replace(_source("parquet"), frame=True),
}
FEATURES = {
    "100-terms": Feature(_WIDE, f"y ~ {_WIDE.sum}"),
    "three-way": Feature(_STUDY, "y ~ x1 + a * b * c"),
    "weights": Feature(_STUDY, settings={"weights": "w"}),
    "hc3": Feature(_STUDY, settings={"robust": "hc3"}),
    "clusters": Feature(_STUDY, settings={"cluster": "cluster"}),
    "bootstrap": Feature(_STUDY, settings={"bootstrap": 200}),
    "audit": Feature(_STUDY, None, {"actual": "y", "predicted": "p"}, "audit"),
    **_SOURCES,
    **{
        f"to-{suffix}": Feature(_SHORT, output=f"report.{suffix}")
        for suffix in ("pdf", "html", "docx", "xlsx", "md")
    },
    "to-terminal": Feature(_SHORT, output=None),
}


def features(bench: Bench) -> None:
    """Both routes must agree, and so must the sources, which hold the same rows."""
    by_source: dict[str, Answers] = {}
    for name in bench.features:
        try:
            answers = _both_routes(bench, name, FEATURES[name])
            if name in _SOURCES:
                by_source[name] = answers
                require_agreement(next(iter(by_source.values())), answers, "This source")
        except BenchmarkError as error:
            bench.problem(f"{name}: {error}")


def _both_routes(bench: Bench, name: str, feature: Feature) -> Answers | None:
    """The answers on the larger table, where the output is the results file."""
    # Python goes first: its untimed run compiles the libraries that only this feature imports.
    called = _python(bench, name, feature)
    typed = None if feature.frame else _command_line(bench, name, feature)
    if typed:
        require_agreement(typed, called, "Python")
    return called


def _command_line(bench: Bench, name: str, feature: Feature) -> Answers | None:
    small, large = (
        bench.once(Entry(f"{name}, command line", _command(feature, place)))
        for place in _places(bench, feature)
    )
    rows, times = bench.rows(feature.table), (small.seconds, large.seconds)
    bench.growths.append(Growth(name, "command line", rows, *times, large.gigabytes))
    return _take_output(bench, feature)


def _python(bench: Bench, name: str, feature: Feature) -> Answers | None:
    command = script("our_python.py", json.dumps(asdict(feature)), *_places(bench, feature))
    both = bench.once(Entry(f"{name}, Python", command))
    rows, times = bench.rows(feature.table), (both.answers["small"], both.answers["large"])
    bench.growths.append(Growth(name, "Python", rows, *times, both.gigabytes))
    return _take_output(bench, feature)


def _places(bench: Bench, feature: Feature) -> list[str]:
    scheme = "sqlite:///" if feature.table.suffix == "sqlite" else ""
    return [f"{scheme}{bench.data(table)}" for table in feature.tables]


def _command(feature: Feature, place: str) -> Command:
    options = feature.settings | ({"output": feature.output} if feature.output else {})
    flags = [f"--{name}={value}" for name, value in options.items()]
    return (COMMAND_LINE, feature.command, place, *filter(None, [feature.formula]), *flags)


def _take_output(bench: Bench, feature: Feature) -> Answers | None:
    """Remove it too, so that the next run cannot pass on this one's file."""
    if feature.output is None:
        return None
    path = bench.folder / feature.output
    if not path.exists():
        raise BenchmarkError(f"{feature.output} was not written.")
    answers = read_results(path) if feature.output == _RESULTS else None
    path.unlink()
    return answers
