"""The folder that `anova-report template` writes. Until it is edited, it changes no report."""

from pathlib import Path

from anova_report.errors import InputError
from anova_report.explain.templating.template_folder import SHIPPED


def starter_files(folder: Path) -> dict[Path, bytes]:
    starter = SHIPPED / "starter"
    sources = {path.relative_to(starter): path for path in sorted(starter.rglob("*.*"))}
    sources[Path("outline.toml")] = SHIPPED / "outline.toml"
    if folder.exists() and not folder.is_dir():
        raise InputError(f'"{folder}" is a file. Name a new folder.')
    if taken := [folder / name for name in sources if (folder / name).exists()]:
        raise InputError(
            f'"{taken[0]}" is there already, so nothing was written. Name a new folder.'
        )
    return {folder / name: source.read_bytes() for name, source in sources.items()}
