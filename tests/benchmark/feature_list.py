"""The features that the case `features` times, each on the larger of its two sizes of data."""

from dataclasses import dataclass, field, replace

from tests.benchmark.data import Study, Table

RESULTS = "results.json"

_TABLE = Table(1_000_000, 3, (6, 4, 3), extras=True)
_WIDE = Table(100_000, 100)
# Few enough rows for a workbook.
_SHORT = Table(200_000, 3, (6, 4))
_STAFF, _PAY = Study("staff", 300_000), "pay ~ age + tenure + team + sex"
_PUPILS, _MARK = Study("pupils", 300_000), "mark ~ funding + hours"
_VISITS = Study("visits", 75_000)
_STACK = {"stack": "v1,v2,v3,v4"}
_DECEMBER = {"where": "month == {period}", "period": "2026-12"}


@dataclass(frozen=True)
class Feature:
    """Without an `output` the report goes to the terminal.

    `errors` is the kind that the findings must rest on, or the feature's own work was not timed.
    The command `run` is a job that also mails and posts its reports.
    """

    table: Table | Study
    formula: str | None = f"y ~ {_SHORT.sum} + a + b"
    settings: dict[str, object] = field(default_factory=dict)
    command: str = "build"
    output: str | None = RESULTS
    frame: bool = False
    errors: str | None = None

    @property
    def tables(self) -> tuple[Table | Study, Table | Study]:
        return replace(self.table, rows=self.table.rows // 10), self.table


def _source(suffix: str, **settings: str) -> Feature:
    return Feature(replace(_SHORT, suffix=suffix), settings=settings)


def _pay(**settings: object) -> Feature:
    return Feature(_STAFF, _PAY, settings)


SOURCES = {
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
    "three-way": Feature(_TABLE, "y ~ x1 + a * b * c"),
    "weights": Feature(_TABLE, settings={"weights": "w"}),
    "hc3": Feature(_TABLE, settings={"robust": "hc3"}),
    "clusters": Feature(_TABLE, settings={"cluster": "cluster"}),
    "bootstrap": Feature(_TABLE, settings={"bootstrap": 200}),
    "audit": Feature(_TABLE, None, {"actual": "y", "predicted": "p"}, "audit"),
    # The features below it that use the same data can be set against this one.
    "staff": _pay(),
    "transforms": Feature(_STAFF, "pay ~ poly(age, 3) + scale(tenure) + center(n) + team + sex"),
    "control": _pay(focus="sex", control="age"),
    "contrasts": _pay(contrast="first=team: team 0 vs rest", pairs="dunnett"),
    "counts": _pay(weights="n", weight_kind="counts"),
    "survey": _pay(weights="n", weight_kind="survey"),
    "private": _pay(private=True),
    "models": _pay(model=["Raw=pay ~ sex", "By site=pay ~ age + site + sex"]),
    "cbind": Feature(_STAFF, _PAY.replace("pay", "cbind(pay, bonus)")),
    "rows": _pay(focus="sex", rows="rows.csv"),
    "text": replace(_pay(text="findings=summary.md"), output="report.html"),
    "compare": _pay(compare="past/2026-11.json"),
    "history": _pay(**_DECEMBER, history="past/*.json"),
    "delivery": replace(_pay(by="site"), command="run", output="sent/{group}.html"),
    "uneven-spread": Feature(_STAFF, _PAY.replace("pay", "bonus"), errors="hc2"),
    "found-units": Feature(_PUPILS, _MARK, errors="cr2"),
    "found-series": Feature(Study("series", 300_000), "load ~ heat + wind", errors="serial"),
    "cr2": Feature(_PUPILS, _MARK, {"cluster": "class", "robust": "hc2"}, errors="cr2"),
    "absorb": Feature(_PUPILS, "mark ~ hours + class", {"absorb": "class"}),
    "mixed-nested": Feature(_PUPILS, f"{_MARK} + (1 | school/class)"),
    "mixed-crossed": Feature(_PUPILS, f"{_MARK} + (1 | class) + (1 | marker)"),
    "mixed-slopes": Feature(_PUPILS, f"{_MARK} + (hours | school)"),
    "split-plot": Feature(
        Study("split_plot", 300_000), "crop ~ water * variety + Error(block/water)"
    ),
    "stack": Feature(_VISITS, "value ~ arm * name", _STACK),
    "repeated": Feature(_VISITS, "value ~ arm * name + Error(row/name)", _STACK),
    **SOURCES,
    **{
        f"to-{suffix}": Feature(_SHORT, output=f"report.{suffix}")
        for suffix in ("pdf", "html", "docx", "pptx", "xlsx", "md")
    },
    "to-terminal": Feature(_SHORT, output=None),
}
