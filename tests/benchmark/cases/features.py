"""Each feature alone, on some rows and on ten times as many, to show what grows too fast."""

import json
from dataclasses import asdict

import tomli_w

from tests.benchmark.agreement import Answers, read_results, require_agreement
from tests.benchmark.bench import Bench, Growth, Timing
from tests.benchmark.errors import BenchmarkError
from tests.benchmark.feature_list import FEATURES, RESULTS, SOURCES, Feature
from tests.benchmark.processes import Command
from tests.benchmark.programs import COMMAND_LINE, Entry, script

_SUMMARY = "## Why we asked\n\nSome *words* of our own.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"


def features(bench: Bench) -> None:
    """Both routes must agree, and so must the sources, which hold the same rows."""
    (bench.folder / "summary.md").write_text(_SUMMARY)
    by_source: dict[str, Answers] = {}
    for name in bench.features:
        try:
            answers = _both_routes(bench, name, FEATURES[name])
            if name in SOURCES:
                by_source[name] = answers
                require_agreement(next(iter(by_source.values())), answers, "This source")
        except BenchmarkError as error:
            bench.problem(f"{name}: {error}")


def _both_routes(bench: Bench, name: str, feature: Feature) -> Answers | None:
    """The answers on the larger table, where the output is the results file."""
    if feature.command == "run":
        return _delivered(bench, name, feature)
    if feature.settings.keys() & {"compare", "history"}:
        _write_past(bench, feature)
    # Python goes first: its untimed run compiles the libraries that only this feature imports.
    called = _python(bench, name, feature)
    typed = None if feature.frame else _command_line(bench, name, feature)
    if typed:
        require_agreement(typed, called, "Python")
    return called


def _command_line(bench: Bench, name: str, feature: Feature) -> Answers | None:
    commands = [_command(feature, place) for place in _places(bench, feature)]
    _time_both(bench, name, feature, commands)
    return _take_output(bench, feature)


def _time_both(bench: Bench, name: str, feature: Feature, commands: list[Command]) -> None:
    small, large = (bench.once(Entry(f"{name}, command line", each)) for each in commands)
    _record(bench, name, "command line", feature, small.seconds, large)


def _python(bench: Bench, name: str, feature: Feature) -> Answers | None:
    command = script("our_python.py", json.dumps(asdict(feature)), *_places(bench, feature))
    both = bench.once(Entry(f"{name}, Python", command))
    large = Timing(name, both.answers["large"], both.gigabytes, cpu=both.answers["cpu"])
    _record(bench, name, "Python", feature, both.answers["small"], large)
    return _take_output(bench, feature)


def _record(
    bench: Bench, name: str, route: str, feature: Feature, small: float, large: Timing
) -> None:
    rows = bench.rows(feature.table)
    bench.growths.append(
        Growth(name, route, rows, small, large.seconds, large.cpu, large.gigabytes)
    )


def _delivered(bench: Bench, name: str, feature: Feature) -> None:
    """Only a job sends its reports, so there is no route through Python."""
    from tests.run.delivery.servers import HOST, MailServer, webhook_server

    with MailServer() as mailbox, webhook_server() as hook:
        job = {"formula": feature.formula, "output": feature.output, **feature.settings}
        server, address = f"smtp://{HOST}:{mailbox.port}", "ann@example.com"
        job |= {"mail": {"server": server, "from": address, "to": address}}
        job |= {"webhook": {"url": hook.url}}
        files = [bench.folder / f"{size}.toml" for size in ("small", "large")]
        for file, place in zip(files, _places(bench, feature), strict=True):
            file.write_text(tomli_w.dumps({"data": place} | job), encoding="utf-8")
        _time_both(
            bench, name, feature, [(COMMAND_LINE, "run", file, "--resend") for file in files]
        )
        if len(hook.posts) != len(files) or not mailbox.received:
            raise BenchmarkError("The reports did not arrive.")


def _write_past(bench: Bench, feature: Feature) -> None:
    if not (bench.folder / "past").exists():
        months = {"where": "month == {period}", "period": "2026-01..2026-11"}
        past = Feature(feature.table, feature.formula, months, output="past/{period}.json")
        bench.once(Entry("earlier periods", _command(past, _places(bench, feature)[0])))


def _places(bench: Bench, feature: Feature) -> list[str]:
    scheme = "sqlite:///" if feature.table.suffix == "sqlite" else ""
    return [f"{scheme}{bench.data(table)}" for table in feature.tables]


def _command(feature: Feature, place: str) -> Command:
    options = feature.settings | ({"output": feature.output} if feature.output else {})
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, given in options.items()
        for value in (given if isinstance(given, list) else [given])
    ]
    return (COMMAND_LINE, feature.command, place, *filter(None, [feature.formula]), *flags)


def _take_output(bench: Bench, feature: Feature) -> Answers | None:
    """Remove it too, so that the next run cannot pass on this one's file."""
    if feature.output is None:
        return None
    path = bench.folder / feature.output
    if not path.exists():
        raise BenchmarkError(f"{feature.output} was not written.")
    if (
        feature.errors
        and (kind := json.loads(path.read_bytes())["errors"]["kind"]) != feature.errors
    ):
        raise BenchmarkError(f"The errors are {kind}, not {feature.errors}.")
    answers = read_results(path) if feature.output == RESULTS else None
    path.unlink()
    return answers
