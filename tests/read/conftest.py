import pytest

from anova_report.read.formats import delimited, text_files


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes, and gives the path."""

    def save(content, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def column(saved):
    """Saves cells as the only column, `v`, that a test reads."""

    def save(*cells, separator=","):
        rows = [("id", "v"), *((f"row{index}", cell) for index, cell in enumerate(cells))]
        quoted = ((name, f'"{cell}"' if separator in cell else cell) for name, cell in rows)
        return saved("".join(separator.join(row) + "\n" for row in quoted))

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a file of a few kilobytes take the way of a huge one."""
    monkeypatch.setattr(text_files, "HEAD_BYTES", 512)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1024)
