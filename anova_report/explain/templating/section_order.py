"""Which sections a report has, and in what order: outline.toml, filtered by --section."""

from pathlib import Path
from typing import Literal

from anova_report.errors import InputError
from anova_report.explain.templating.template_folder import SHIPPED, own_folder, settings
from anova_report.options import Options

Listing = Literal["sections", "audit"]


def section_keys(options: Options, listing: Listing = "sections") -> list[str]:
    folder = own_folder(options.template)
    built_in: list[str] = settings("outline.toml", None)[listing]
    choices = [*built_in, *_own_sections(folder)]
    listed = settings("outline.toml", folder)[listing]
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        raise InputError(f'In outline.toml, "{listing}" takes a list, like ["findings", "sums"].')
    keys = [_known(name, choices, "outline.toml") for name in listed]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f'outline.toml lists "{twice[0]}" twice. Keep one of them.')
    # The findings are always there, since they carry the caveats.
    keys = keys if "findings" in keys else ["findings", *keys]
    wanted = [_known(name, choices, "--section") for name in options.section]
    if absent := [key for key in wanted if key not in keys]:
        raise InputError(
            f'--section names "{absent[0]}", which outline.toml does not list. Add it there.'
        )
    keys = [key for key in keys if not wanted or key in ("findings", *wanted)]
    if lost := [name for name in options.text if _known(name, choices, "--text") not in keys]:
        raise InputError(
            f'--text names "{lost[0]}", a section that this report leaves out. '
            f"Choose among: {', '.join(keys)}."
        )
    return keys


def _own_sections(folder: Path | None) -> list[str]:
    """A file with the name of a shipped one rewords it instead."""
    paths = sorted(folder.glob("text/*.jinja")) if folder else []
    return [path.stem for path in paths if not (SHIPPED / "text" / path.name).exists()]


def _known(name: str, choices: list[str], source: str) -> str:
    for choice in choices:
        if choice.lower() == name.lower():
            return choice
    raise InputError(
        f'{source} names "{name}", which is no section. The sections are: {", ".join(choices)}. '
        "Your own is a file text/NAME.jinja in the template folder."
    )
