"""The hardware and versions that the figures belong to."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil

_LIBRARIES = ("anova-report", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "weasyprint")


def hardware() -> str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = psutil.virtual_memory().total / 1e9
    system = f"{platform.system()} {platform.machine()}"
    return f"{_processor()}, {cores} cores, {memory:.0f} GB, {system}"


def software() -> str:
    libraries = [f"{name} {version(name)}" for name in _LIBRARIES]
    return ", ".join([f"Python {platform.python_version()}", *libraries])


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or "an unnamed processor"
