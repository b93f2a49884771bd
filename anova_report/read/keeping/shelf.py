"""Keep a file that has been read, for a job that takes period after period from it."""

from anova_report.options import Options
from anova_report.read.dataset import Dataset
from anova_report.read.formats.databases import is_url
from anova_report.read.keeping.buckets import Download, bucket_of
from anova_report.read.opening import open_data


class Shelf:
    """It holds only the latest file, as each period may have its own."""

    def __init__(self) -> None:
        self._download: tuple[str, Download] | None = None
        self._opened: tuple[str, Dataset] | None = None

    def local(self, data: str) -> str:
        if not bucket_of(data):
            return data
        if not self._download or self._download[0] != data:
            self._download = data, Download(data)
        return str(self._download[1].path)

    def open(self, data: object, options: Options) -> Dataset:
        """A database picks each period's rows itself, and a cluster's workers do their reading."""
        if is_url(str(data)) or options.scheduler:
            return open_data(data, options)
        if not self._opened or self._opened[0] != str(data):
            self._opened = str(data), open_data(data, options)
        return self._opened[1].again(options)
