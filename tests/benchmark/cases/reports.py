"""Small reports from a cold start, where imports and rendering are the cost."""

import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import tomli_w

from tests.benchmark import data
from tests.benchmark.agreement import Answers, read_results
from tests.benchmark.bench import Bench, Target
from tests.benchmark.programs import (
    COMMAND_LINE,
    R_MARKDOWN,
    SCRIPTS,
    STATSMODELS,
    Entry,
    ours,
    script,
)

_ROOT = Path(__file__).parents[3]
_STUDY = _ROOT / "examples" / "birthweight"
_JOB = tomllib.loads((_STUDY / "job.toml").read_text(encoding="utf-8"))
_BABIES, _FORMULA = _STUDY / _JOB["data"], _JOB["formula"]


def warm_up(bench: Bench) -> None:
    """Compile the bytecode of the package and its libraries, and fill the font caches."""
    compiling = (sys.executable, "-m", "compileall", "-q", _ROOT / "anova_report")
    bench.once(Entry("bytecode", compiling))
    bench.once(_birthweight(bench, "pdf", "html", "docx", "xlsx", "md", "json"))
    bench.once(_plain("pdf"))


def pdf(bench: Bench) -> None:
    us, plain = bench.race(_birthweight(bench, "pdf"), _plain("pdf"))
    bench.agree(_birthweight_answers(bench), plain)
    ratio = us.seconds / plain.seconds
    bench.aim(Target("time over the script's", ratio, at_most=1))


def html(bench: Bench) -> None:
    markdown = Entry("R Markdown", script("render.R", SCRIPTS, _BABIES, _FORMULA), peer=R_MARKDOWN)
    us, plain, r = bench.race(_birthweight(bench, "html"), _plain("html"), markdown)
    bench.agree(_birthweight_answers(bench), plain, r)
    bench.aim(
        Target("time over the script's", us.seconds / plain.seconds, at_most=1),
        Target("time over R Markdown's", us.seconds / r.seconds),
    )


def groups(bench: Bench) -> None:
    count = max(round(data.SITES.levels[0] * bench.scale), 2)
    path, formula = bench.data(replace(data.SITES, levels=(count,))), f"y ~ {data.SITES.sum}"
    build = (COMMAND_LINE, "build", path, formula, "--by", "a", "-o")
    loop = script("render.R", SCRIPTS, path, formula, "a")
    # This untimed run also warms up the workers' modules.
    bench.once(Entry("answers", (*build, "answers/{group}.json")))
    us, r = bench.race(
        Entry(f"anova-report, {count} HTML reports", (*build, "groups/{group}.html"), slow=True),
        Entry("R Markdown loop", loop, peer=R_MARKDOWN, slow=True),
    )
    bench.agree(_group_answers(bench.folder / "answers"), r)
    bench.aim(Target("times faster than R Markdown", r.seconds / us.seconds, at_least=4))


def startup(bench: Bench) -> None:
    mistyped = _job_file(bench, "mistyped", {"wieghts": "age", "output": ["never.html"]})
    option = (COMMAND_LINE, "build", _BABIES, _FORMULA, "--wieghts", "age")
    plain, *quick = bench.race(
        _plain("html"),
        Entry("`--help`", (COMMAND_LINE, "--help")),
        Entry("a mistyped option", option, status=2),
        Entry("a mistyped job key", (COMMAND_LINE, "run", mistyped), status=2),
    )
    for us in quick:
        bench.aim(Target(f"{us.name} over the script", us.seconds / plain.seconds, at_most=0.2))


def _birthweight(bench: Bench, *suffixes: str) -> Entry:
    job = _job_file(bench, "birthweight", {"output": [f"ours.{suffix}" for suffix in suffixes]})
    return Entry(f"anova-report, birthweight as {', '.join(suffixes)}", (COMMAND_LINE, "run", job))


def _job_file(bench: Bench, name: str, changes: dict[str, object]) -> Path:
    path = bench.folder / f"{name}.toml"
    path.write_text(tomli_w.dumps(_JOB | {"data": str(_BABIES)} | changes), encoding="utf-8")
    return path


def _plain(suffix: str) -> Entry:
    command = script("plain_report.py", _BABIES, _FORMULA, f"plain.{suffix}")
    return Entry(f"plain script, {suffix}", command, peer=STATSMODELS)


def _birthweight_answers(bench: Bench) -> Answers:
    """From a run of its own, so that the timed one writes only the report."""
    return bench.once(ours("answers", "build", _BABIES, _FORMULA)).answers


def _group_answers(folder: Path) -> Answers:
    return {
        f"{path.stem}/{key}": value
        for path in folder.glob("a*.json")
        for key, value in read_results(path).items()
    }
