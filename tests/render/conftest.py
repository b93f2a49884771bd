import os
import shutil
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.render import reports, samples
from tests.render.samples import SUFFIXES, render


@pytest.fixture(scope="session")
def birthweight() -> dict[str, bytes]:
    return render(reports.birthweight().document, ".pdf", ".html")


@pytest.fixture(scope="session")
def data_folder(tmp_path_factory) -> Path:
    return tmp_path_factory.mktemp("confidential")


@pytest.fixture(scope="session")
def tricky(data_folder) -> dict[str, bytes]:
    return render(reports.tricky(data_folder).document, *SUFFIXES)


@pytest.fixture(scope="session")
def realistic() -> dict[str, bytes]:
    return render(samples.realistic(), *SUFFIXES)


@pytest.fixture(scope="session")
def hostile() -> dict[str, bytes]:
    return render(samples.hostile(), *SUFFIXES)


@pytest.fixture(scope="session")
def program() -> Callable[[str], str]:
    """Finds a program. Without it a test is skipped, except in CI, where it fails."""

    def find(name: str) -> str:
        path = shutil.which(name)
        if path is None:
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"{name} is not on PATH")
        return path

    return find
