"""Whether the system has Pango, which WeasyPrint needs, and how to get it."""

import platform
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from io import StringIO

from anova_report.errors import InputError

# From the installation chapter of WeasyPrint's manual.
_COMMANDS = {
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "suse": "sudo zypper install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in an MSYS2 shell)",
}


def require_pango() -> None:
    try:
        # WeasyPrint prints its own advice to standard output before it raises.
        with redirect_stdout(StringIO()):
            import_module("weasyprint")
    except OSError as error:
        raise InputError(
            "A PDF needs the Pango library, which could not be loaded. Every other format "
            f"works without it. To install it: {install_command()}"
        ) from error


def install_command() -> str:
    systems: list[str] = [sys.platform]
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    commands = (_COMMANDS[system] for system in systems if system in _COMMANDS)
    return next(commands, "ask your package manager for pango")
