"""The shipped templates, and the user's folder whose files and settings come before them."""

import tomllib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from anova_report.errors import InputError, suggestion

SHIPPED = Path(str(files("anova_report.templates")))


def own_folder(template: str | None) -> Path | None:
    if template is None:
        return None
    folder = Path(template).expanduser()
    if not folder.is_dir():
        raise InputError(
            f'There is no template folder "{template}". To start one: anova-report template DIR'
        )
    return folder.resolve()


def settings(name: str, folder: Path | None) -> dict[str, Any]:
    """A shipped TOML file, with the keys that the user's file of that name gives."""
    shipped = tomllib.loads((SHIPPED / name).read_text("utf-8"))
    if not (folder and (folder / name).is_file()):
        return shipped
    try:
        own = tomllib.loads((folder / name).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The template {name} cannot be read: {error}.") from error
    for key in own.keys() - shipped.keys():
        raise InputError(f'{name} has no key "{key}". {suggestion(key, shipped, "keys")}')
    return shipped | own


@contextmanager
def blaming(folder: Path | None) -> Iterator[None]:
    """Turns a failure in a user's template into a refusal that names its file and line."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        from jinja2 import TemplateError
        from jinja2.debug import rewrite_traceback_stack

        # Jinja turns frames into lines of templates in a render, but not in a call of a macro.
        frames = traceback.extract_tb(rewrite_traceback_stack().__traceback__)
        own = [each for each in frames if folder and Path(each.filename).is_relative_to(folder)]
        if not own or not (isinstance(error, TemplateError) or own[-1] is frames[-1]):
            raise
        name = Path(own[-1].filename).name
        is_copy = (SHIPPED / name).is_file() and name not in ("report.html", "custom.css")
        raise InputError(
            f"The template {name}, line {own[-1].lineno}, failed: "
            f"{str(error).rstrip('.')}. docs/templates.md lists the names that it may use."
            + f" If it is a copy from an earlier version, copy it again from {SHIPPED}."
            * is_copy
        ) from error
