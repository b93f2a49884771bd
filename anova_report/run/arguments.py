"""The command line's grammar, derived from the fields of `Options`."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import partial
from typing import Any, NoReturn

from anova_report import __version__
from anova_report.errors import InputError, suggestion
from anova_report.options import NOT_FOR_AUDITS, Options, flag, require_known

_DESCRIPTION = """\
Turn a data file and a formula into a report on nested least-squares models:
how much each predictor explains, and how that depends on the order of entry."""

_EXAMPLES = {
    "": """\
  anova-report demo
  anova-report columns babies.csv
  anova-report build babies.csv "bwt ~ height + weight + smoke" -o report.pdf
  anova-report audit scores.csv --actual price --predicted forecast
  anova-report run monthly.toml --period 2026-11

Each command has its own --help. The exit status is 0 when done, 2 when the input
is refused, 3 when a job's check fails, and 1 after any other failure.""",
    "build": """\
  anova-report build babies.csv "bwt ~ height + weight + smoke"
  anova-report build cars.xlsx "mpg ~ wt * cyl" --factor cyl -o cars.pdf -o cars.json
  anova-report build sales.csv "units ~ price" --by site -o "reports/{group}.html"

Repeat an option to give it several values.""",
    "audit": """\
  anova-report audit scores.csv --actual price --predicted ridge --predicted forest
  anova-report audit babies.csv "bwt ~ height + weight" -o identity.html""",
    "run": """\
  anova-report run monthly.toml --period 2026-11
  anova-report run --check jobs/*.toml

To make a job file, add --save-job FILE to a build or audit command.""",
}

# The options that `build --help` shows.
_COMMON = (
    *(
        "--help",
        "--help-all",
        "--output",
        "--by",
        "--save-job",
        "--sheet",
        "--where",
        "--na",
        "--factor",
    ),
    *("--focus", "--control", "--title", "--label", "--unit"),
)
_LOG_FORMAT: dict[str, Any] = {
    "metavar": "KIND",
    "choices": ("text", "json"),
    "help": "text, or json for a line a report on stderr",
}
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, max_help_position=32, width=96)


class _CommandParser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=_FORMATTER, **settings)
        self.options = self._option_string_actions  # By flag, with those of its groups.

    def hide(self, flags: Iterable[str]) -> None:
        for name in flags:
            self.options[name].help = argparse.SUPPRESS

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See: {self.prog} --help")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        arguments, extra = self.parse_known_intermixed_args(self._attach_values(words))
        if extra:
            self.error(
                f'Did not expect "{" ".join(extra)}". Put a formula in quotes, '
                "and repeat an option for each of its values"
            )
        # Python 3.11 loses the value of "--na=--" and leaves an empty list in its place.
        for name, value in vars(arguments).items():
            if isinstance(value, list):
                setattr(arguments, name, ["--" if item == [] else item for item in value] or "--")
        return arguments

    def _attach_values(self, words: Sequence[str]) -> list[str]:
        """Join each option to its value, or argparse would take "-9e9" for another option."""
        known = self.options
        remaining, attached = list(words), []
        while remaining and remaining[0] != "--":
            word = remaining.pop(0)
            name = word.partition("=")[0]
            if name.startswith("--") and name not in known:
                hint = suggestion(name[2:], [key[2:] for key in known if key[1] == "-"], "options")
                raise InputError(f"Unknown option {name}. " + hint.replace('mean "', 'mean "--'))
            if word in known and known[word].nargs != 0 and remaining and remaining[0] not in known:
                word = f"{word}={remaining.pop(0)}"
            attached.append(word)
        return attached + remaining


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The command, under `command`, and its arguments. `--help` and `--version` exit."""
    parser, commands = _parsers(in_full="--help-all" in words)
    if not words or words[0] in ("-h", "--help", "--version"):
        parser.parse_args(words[:1] or ["--help"])
    require_known("command", words[:1], commands)
    arguments = commands[words[0]].read(words[1:])
    arguments.command = words[0]
    return arguments


def options_of(arguments: argparse.Namespace) -> Options:
    given = {name: getattr(arguments, name, None) for name in vars(Options())}
    return Options(**{name: value for name, value in given.items() if value is not None})


def _parsers(in_full: bool) -> tuple[_CommandParser, dict[str, _CommandParser]]:
    parser = _CommandParser(
        prog="anova-report",
        usage="%(prog)s COMMAND ...",
        description=_DESCRIPTION,
        epilog=f"examples:\n{_EXAMPLES['']}",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog=parser.prog)

    def command(name: str, usage: str, summary: str) -> _CommandParser:
        return commands.add_parser(
            name,
            usage=f"%(prog)s {usage}".strip(),
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"examples:\n{_EXAMPLES[name]}" if name in _EXAMPLES else None,
        )

    command("demo", "[FOLDER]", "write a sample report, on birthweight").add_argument(
        "folder", metavar="FOLDER", nargs="?", default="reports", help="by default, ./reports"
    )
    columns = command("columns", "DATA [options]", "list the columns, and how each would be read")
    columns.add_argument("data", metavar="DATA", help="as for build")
    _add_options(columns, "data")
    build = command(
        "build", "DATA FORMULA [-o FILE]... [options]", "fit a formula to data and report on it"
    )
    build.add_argument("--help-all", action="help", help="show every option and exit")
    _add_report_arguments(build, auditing=False)
    if not in_full:
        build.hide(name for name in build.options if name[1] == "-" and name not in _COMMON)
    audit = command(
        "audit",
        "DATA (FORMULA | --actual COL --predicted COL...) [-o FILE]... [options]",
        "check that the sums of squares of predictions add up to the total",
    )
    _add_report_arguments(audit, auditing=True)
    audit.hide(map(flag, NOT_FOR_AUDITS))
    _add_run_arguments(command("run", "JOB.toml... [options]", "run job files, unattended"))
    template = command("template", "DIR", "write a starter folder for your own words and style")
    template.add_argument("folder", metavar="DIR", help="edit it, then give it to --template")
    return parser, commands.choices


def _add_report_arguments(parser: _CommandParser, *, auditing: bool) -> None:
    parser.add_argument(
        "data", metavar="DATA", help="a file, a Parquet folder, a database URL, or - for stdin"
    )
    parser.add_argument(
        "formula",
        metavar="FORMULA",
        nargs="?" if auditing else None,
        help='as in R and in quotes, such as "y ~ x + group"',
    )
    output = parser.add_argument_group("output").add_argument
    output(
        "-o",
        "--output",
        metavar="FILE",
        action="append",
        help=".pdf .html .docx .pptx .xlsx .md .png .svg or .json; without one, print",
    )
    output("--by", metavar="COL", help="a report a group; put {group} in each -o")
    output("--index", metavar="FILE", help="where --by writes its index page")
    output("--save-job", metavar="JOB.toml", help="also save this command as a job")
    output("--log-format", **_LOG_FORMAT)
    for title in ("audit", "data", "model", "report")[0 if auditing else 1 :]:
        _add_options(parser, title)


def _add_options(parser: _CommandParser, title: str) -> None:
    add = parser.add_argument_group(title).add_argument
    for option in fields(Options):
        if option.metadata["group"] != title:
            continue
        default, text = getattr(Options, option.name, ()), option.metadata["help"]
        if choices := option.metadata["choices"]:
            text += f": {', '.join(choices)}"
        form: dict[str, Any] = {"metavar": option.metadata["metavar"]}
        if isinstance(default, bool):
            form = {"action": "store_true"}
        elif isinstance(default, int):
            form["type"] = int
        elif isinstance(default, tuple):
            form["action"] = "append"
        add(flag(option.name), help=text.replace("%", "%%"), **form)


def _add_run_arguments(parser: _CommandParser) -> None:
    parser.add_argument("jobs", metavar="JOB.toml", nargs="+", help="each is run in its turn")
    add = parser.add_argument_group("run").add_argument
    add("--period", metavar="TEXT", help="fills {period}, such as 2026-11 or 2026-01..2026-11")
    add(
        "--check",
        action="store_true",
        help="try the job and its connections, but write and send nothing",
    )
    add("--resend", action="store_true", help="send mail and posts even if they were sent before")
    add("--log-format", **_LOG_FORMAT)
