"""Refusals that quote no row and no condition, for a private run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from anova_report.errors import InputError
from anova_report.options import Options

_TO_SEE_MORE = "A private run quotes no row or condition, so run it without --private to see why."


@contextmanager
def discreet(options: Options) -> Iterator[None]:
    """Refusals reach logs and indexes. Any that names a row or the condition is reworded here,
    so that a stage need not know about privacy in order to keep it.
    """
    try:
        yield
    except InputError as error:
        if options.private and (reworded := _reworded(str(error), options)):
            raise InputError(reworded) from None
        raise


def _reworded(message: str, options: Options) -> str | None:
    if re.search(r"\b(line|row)s? \d", message, re.IGNORECASE):
        column = re.search(r'\d, column ("[^"]*"):', message)
        return f"A row cannot be used{f' in column {column[1]}' if column else ''}. {_TO_SEE_MORE}"
    if options.where and message.startswith("No rows are left"):
        return "No rows are left: none meets --where."
    if options.where and re.search(r"(?<!with )--where\b(?! leaves)", message):
        return f"--where cannot be applied. {_TO_SEE_MORE}"
    return None
