"""Running the `sh` and `python` samples of a page of Markdown."""

import re
import shlex
from pathlib import Path

from anova_report.run.cli import main

ROOT = Path(__file__).parents[1]


def samples(text):
    return re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL)


def run_samples(text):
    """In the current folder, and in turn, since a sample may use what an earlier one made."""
    names = {}
    for language, code in samples(text):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *words = shlex.split(line, comments=True)
            words = [str(path) for word in words for path in _expanded(word)]
            assert (program, main(words)) == ("anova-report", 0), line


def _expanded(word):
    return sorted(Path().glob(word)) if word.endswith("*.toml") else [word]
