"""From an analysis to finished files."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.audit.result import Audit
from anova_report.analyse.outcomes import Outcomes
from anova_report.errors import InputError
from anova_report.explain.compose import compose
from anova_report.explain.document import Document
from anova_report.options import NOT_FOR_OUTCOMES, Options
from anova_report.read.keeping.buckets import place
from anova_report.render import formats
from anova_report.render.saving import Files, write_together

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report:
    """An analysis or an audit as a document. `alerts` are warnings to print on page 1."""

    def __init__(
        self, subject: Analysis | Audit | Outcomes, *, alerts: Sequence[str] = (), **options: object
    ) -> None:
        private = subject.options.updated(options).private
        if private != subject.options.private:
            # Small groups are set aside before the fit, so a finished one cannot be made private.
            assert subject.again is not None
            subject = subject.again(private)
        self.subject = subject
        self.alerts = tuple(alerts)
        self.options = subject.options.updated(options)
        if isinstance(subject, Outcomes) and (given := options.keys() & NOT_FOR_OUTCOMES):
            raise InputError(f'"{min(given)}" takes one outcome, so give it one of `analyses`.')
        for option in fields(Options):
            if option.name in options and option.metadata["group"] != "report":
                raise InputError(
                    f'"{option.name}" changes the numbers, so give it to analyze() or audit().'
                )

    @cached_property
    def document(self) -> Document:
        return compose(self.subject, self.options, self.alerts)

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """The report's figures by key. Changing one changes no file that the report writes."""
        from anova_report.render.figures.drawing import figure
        from anova_report.render.outline import outline

        shown = outline(self.document, self.options.template)
        return {each.key: figure(each.chart, shown.document.notation) for each in shown.figures}

    def render(self, *paths: str | PathLike[str]) -> dict[Path, bytes]:
        """The bytes for each path, in the format that its suffix names."""
        return formats.render(self.document, [place(path) for path in paths], self.options)

    def write(self, *paths: str | PathLike[str]) -> None:
        """Write every file whole, with that of `rows` if any, or leave them all as they were."""
        write_together({**self.render(*paths), **self.rows_file()})

    def rows_file(self) -> Files:
        if not self.options.rows:
            return {}
        from anova_report.render.rows_file import rows_file  # Slow to import.

        assert not isinstance(self.subject, Outcomes)
        path = place(self.options.rows)
        return {path: rows_file(self.subject, path, self.options.template)}

    def _repr_html_(self) -> str:
        return formats.notebook(self.document, self.options)

    def __str__(self) -> str:
        return formats.terminal(self.document, self.options.template)
