"""A job: what to read, what to fit and where to write, from a command or from a file."""

import os
import re
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from anova_report.errors import InputError, suggestion
from anova_report.options import Options
from anova_report.read.keeping import buckets
from anova_report.run.delivery.settings import Mail, Webhook
from anova_report.run.jobs import data_address, placeholders
from anova_report.run.jobs.checks import Checks

PATH_OPTIONS = ("compare", "history", "logo", "template", "rows")


@dataclass(frozen=True, kw_only=True)
class Job:
    """The texts are as written, placeholders and all. Paths are relative to `file`, if any."""

    data: str
    formula: str | None = None
    auditing: bool = False
    output: tuple[str, ...] = ()
    by: str | None = None
    index: str | None = None
    options: Options = field(default_factory=Options)
    checks: Checks = field(default_factory=Checks)
    mail: Mail | None = None
    webhook: Webhook | None = None
    file: Path | None = None
    # Fixed at the start, so that a run across midnight keeps one date.
    today: date = field(default_factory=date.today)

    def __post_init__(self) -> None:
        for path in filter(None, self._path_templates()):
            buckets.require_plain(path)
        self._check_model()
        self._check_groups()
        self._check_placeholders()

    @property
    def source(self) -> str:
        """The data's path or URL, ready to open."""
        return data_address.with_path(self.data, lambda path: str(self._path(path)))

    def by_period(self) -> list["Job"]:
        """A job for each period of a range. Only the last tells anyone: the rest is old news."""
        if self._periods in ([], [self.options.period]):
            return [self]
        *past, last = (
            replace(self, options=replace(self.options, period=p)) for p in self._periods
        )
        return [*(replace(job, mail=None, webhook=None) for job in past), last]

    @property
    def _periods(self) -> list[str]:
        return placeholders.periods(self.options.period) if self.options.period else []

    def paths(self, file_name: str = "") -> list[Path]:
        """The outputs; with `by`, those of the group that has this file name."""
        return [self._path(template, file_name) for template in self.output]

    def written(self, file_name: str = "") -> list[Path]:
        """Those, and any file of rows."""
        templates = filter(None, (*self.output, self.options.rows))
        return [self._path(template, file_name) for template in templates]

    def pattern(self, template: str) -> Path:
        """A path in full, with "*" for each placeholder."""
        starred = placeholders.fill(template, dict.fromkeys(placeholders.NAMES, "*"))
        path = self._path(starred)
        return path if buckets.bucket_of(path) else Path(os.path.realpath(path))

    @property
    def pages(self) -> list[str]:
        """The outputs that are drawn and laid out, which is most of a small report's work."""
        return [template for template in self.output if not template.lower().endswith(".json")]

    @property
    def index_path(self) -> Path:
        """By default, the first output up to the part that holds {group}, filled with "index"."""
        if self.index:
            return self._path(self.index)
        first = (self.pages or self.output)[0]
        bucket = buckets.bucket_of(first)
        parts = Path(first.removeprefix(bucket)).parts
        end = next(place for place, part in enumerate(parts, 1) if "{group}" in part)
        stem = Path(*parts[:end]).with_suffix("") if end == len(parts) else Path(*parts[:end])
        suffix = ".html" if self.pages else ".json"
        return self._path(f"{bucket}{stem.as_posix()}{suffix}", placeholders.INDEX)

    @property
    def home(self) -> Path:
        """The first output's deepest folder that no placeholder changes, or else the job's."""
        fixed = re.split(r"\{\w+\}", self.output[0])[0] if self.output else ""
        if bucket := buckets.bucket_of(fixed):  # Its own name may hold a placeholder.
            fixed = fixed if fixed != bucket else f"{buckets.bucket_of(self.output[0])}/"
        return self._path(f"{fixed}_").parent

    def group_title(self, group: str | None) -> str:
        """What {group} stands for in a title: the group's name or, for them all, "each site"."""
        if not self.by:
            return ""
        if group is None:
            return f"each {self.options.label.get(self.by, self.by)}"
        return self.options.value_label.get(self.by, {}).get(group, group)

    def filled_options(self, group: str = "", file_name: str = "") -> Options:
        return self.options.updated(self.filled_settings(group, file_name))

    def filled_settings(self, group: str, file_name: str) -> dict[str, object]:
        """The options that hold paths or placeholders, resolved and filled."""
        options, values = self.options, self._values(group)
        paths = {name: getattr(options, name) for name in PATH_OPTIONS}
        # So an output's path can stand as it is for those of all periods.
        any_time = dict.fromkeys(("period", "date"), "*")
        paths["history"] = options.history and placeholders.fill(options.history, any_time)
        return {
            **{name: str(self._path(path, file_name)) for name, path in paths.items() if path},
            "text": {key: str(self._path(path, file_name)) for key, path in options.text.items()},
            "title": options.title and placeholders.fill(options.title, values),
            "note": [placeholders.fill(note, values) for note in options.note],
        }

    def _path(self, template: str, file_name: str = "") -> Path:
        filled = os.path.expanduser(placeholders.fill(template, self._values(file_name)))  # noqa: PTH111
        if buckets.bucket_of(filled):
            return buckets.place(filled)
        path = self.file.parent / filled if self.file else Path(filled)
        # "a/../b" reads better as "b", but is another place when "a" is a link.
        tidy = Path(os.path.normpath(path))
        return tidy if os.path.realpath(tidy) == os.path.realpath(path) else path

    def _values(self, group: str) -> dict[str, str]:
        values = {"date": self.today.isoformat()}
        if group:
            values["group"] = group
        for period in self._periods[-1:]:
            values["period"] = period
            if "previous_period" in placeholders.used(*self._path_templates(), *self._texts()):
                values["previous_period"] = placeholders.previous_period(period)
        return values

    def _path_templates(self) -> list[str | None]:
        named = [getattr(self.options, name) for name in PATH_OPTIONS]
        return [self.data, *self.output, self.index, *named, *self.options.text.values()]

    def _of_each_report(self) -> list[str]:
        """The paths that differ from group to group."""
        own = (*self.output, self.options.rows, self.options.compare, self.options.history)
        return [path for path in own if path]

    def _texts(self) -> list[str | None]:
        return [self.options.title, *self.options.note]

    def _check_model(self) -> None:
        if not self.formula and not self.auditing:
            raise InputError('There is no "formula". Give one, such as "y ~ x + group".')
        if self.auditing and self.checks.max_vif is not None:
            raise InputError('An audit has no variance inflation factors. Remove "max_vif".')
        in_files = data_address.path_in(self.data) or buckets.bucket_of(self.data)
        if self.checks.max_unusual is not None and not self.options.history:
            raise InputError('"max_unusual" needs "history", the results of earlier periods.')
        if self.checks.max_age_days is not None and not in_files:
            raise InputError('"max_age_days" needs data in a file. For a server, use "min_rows".')

    def _check_groups(self) -> None:
        if not self.by:
            if self.index or "group" in placeholders.used(*self._of_each_report()):
                raise InputError('{group} and "index" need "by", the column that holds the groups.')
            return
        shared = [path for path in self._of_each_report() if "group" not in placeholders.used(path)]
        if shared or not self.output:
            given = f'"{shared[0]}" has none' if shared else "there is no output"
            raise InputError(
                f'"by" writes a report a group, so each path needs {{group}}, but {given}. '
                'Write it like "reports/{group}.html".'
            )
        if "group" in placeholders.used(self.data, self.index):
            raise InputError('"data" and "index" are the same for all groups. Remove {group}.')
        stores = set(map(buckets.bucket_of, self.output))
        if any("{group}" in store for store in stores):
            raise InputError("{group} cannot name a bucket. Put it in a folder's or a file's name.")
        if self.index and buckets.bucket_of(self.index) not in stores:
            raise InputError('"index" links to the reports, so keep it on their disk or bucket.')

    def _check_placeholders(self) -> None:
        written = placeholders.used(*self._of_each_report(), self.index)
        for name in sorted(written.difference(placeholders.NAMES)):
            hint = suggestion(name, placeholders.NAMES, "placeholders")
            raise InputError(f"Unknown placeholder {{{name}}} in a path. {hint}")
        periods, period = {"period", "previous_period"}, self.options.period
        in_paths = periods & placeholders.used(*self._path_templates())
        where = (self.options.where or "").replace("{{period}}", "")  # That is the text itself.
        elsewhere = placeholders.used(*self._texts(), where, self.options.query)
        if not period and (needed := in_paths | (periods & elsewhere)):
            raise InputError(
                f"{{{min(needed)}}} has no value. Give one, such as --period {self.today:%Y-%m}."
            )
        if period and in_paths and (period.startswith((".", "~")) or {"/", "\\"} & set(period)):
            raise InputError(
                f'The period "{period}" cannot be part of a file name. Write it like 2026-11.'
            )
        if len(self._periods) > 1:
            self._check_range(where)
        self._values("")  # Refuses a period that has no previous one.

    def _check_range(self, where: str) -> None:
        if "period" not in placeholders.used(self.data, where, self.options.query):
            raise InputError(
                'A range of periods needs {period} in "data", "where" or "query", '
                "or all would have the same rows."
            )
        if "period" not in placeholders.used(*self.output):
            raise InputError("A range of periods needs {period} in an output's path.")
