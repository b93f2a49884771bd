"""The rows of a SQL query, through SQLAlchemy."""

import re
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.arrays import to_arrow
from anova_report.read.formats.queries import COLLATION, bound, by_value
from anova_report.read.table import Chunk, RawColumn, RawTable, missing_extra

_FETCH_ROWS = 32_768


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+]+://", text))


def describe_url(url: str) -> str:
    """The kind of database and its name: no user, password, host, folder or settings."""
    scheme, _, rest = url.partition("://")
    # A password may hold any character, and a setting after "?" may hold "@".
    doubtful = "@" in rest.partition("?")[2]
    location = rest.rpartition("@")[2].partition("?")[0]
    database = re.split(r"[/\\]", location)[-1] if "/" in location and not doubtful else ""
    return f"{scheme.partition('+')[0]} database {database}".strip()


def open_query(url: str, options: Options) -> RawTable:
    name = describe_url(url)
    if url.startswith(("http://", "https://", "s3://", "gs://", "ftp://")):
        raise InputError("Data is not fetched from the web. Download it, and give the file's path.")
    if not options.query:
        raise InputError(f'The {name} needs a query, such as --query "select * from sales".')
    query = _Query(url, name, options)
    # SQLite stores whatever it is given, so an imported file's numbers may well be text.
    variables = tuple(RawColumn(column, untyped=url.startswith("sqlite")) for column in query.names)
    return RawTable(name, "SQL query", "row", variables, query.chunks)


class _Query:
    """Runs at once, to learn the names; the first reading takes the rows of that same run."""

    def __init__(self, url: str, name: str, options: Options) -> None:
        self._url, self._name, self._options = url, name, options
        self._waiting = [self._run()]

    def chunks(self, positions: Sequence[int]) -> Iterator[Chunk]:
        close, result = self._waiting.pop() if self._waiting else self._run()
        first = 1
        try:
            with self._refusing_errors():
                for rows in result.partitions(_FETCH_ROWS):
                    columns = list(zip(*rows, strict=True))
                    cells = {position: to_arrow(columns[position]) for position in positions}
                    yield Chunk(np.arange(first, first + len(rows)), cells)
                    first += len(rows)
        finally:
            close()

    def _run(self) -> tuple[Any, Any]:
        """Nothing is committed: closing the connection rolls back whatever the query did."""
        try:
            import sqlalchemy
        except ImportError:
            extra = "postgres" if self._url.startswith("postgres") else "sql"
            raise missing_extra("Reading a database", extra) from None
        with self._refusing_errors(), ExitStack() as opened:
            url = _with_defaults(sqlalchemy.make_url(self._url))
            dialect = url.get_backend_name()
            text, parameters = bound(str(self._options.query), self._options.period, dialect)
            engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
            connection = opened.enter_context(engine.connect())
            if dialect == "sqlite":
                connection.exec_driver_sql("pragma query_only = on")
                driver: Any = connection.connection.driver_connection
                driver.create_collation(COLLATION, by_value)
            streaming = connection.execution_options(yield_per=_FETCH_ROWS)
            result = opened.enter_context(streaming.execute(sqlalchemy.text(text), parameters))
            self.names = list(result.keys())
            return weakref.finalize(self, opened.pop_all().close), result

    @contextmanager
    def _refusing_errors(self) -> Iterator[None]:
        from sqlalchemy.exc import SQLAlchemyError

        # The causes are dropped, since a traceback of theirs could show the password.
        try:
            yield
        except ImportError as error:
            if error.name == "psycopg":
                raise missing_extra("Reading PostgreSQL", "postgres") from None
            raise InputError(f'The {self._name} needs its driver, "{error.name}".') from None
        except (SQLAlchemyError, ValueError) as error:
            cause = " ".join(str(getattr(error, "orig", None) or error).split())
            if self._options.private and getattr(error, "statement", None):
                cause = "the query failed. Run it without --private to see the database's message."
            for secret in _secrets(self._url):
                cause = cause.replace(secret, "***")
            raise InputError(f"The {self._name} cannot be read: {cause}") from None


def _with_defaults(url: Any) -> Any:
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.drivername == "postgresql+psycopg" and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": "15"})
    # SQLite would create an empty database under a mistyped name.
    is_file = url.get_backend_name() == "sqlite" and url.database and "uri" not in url.query
    if is_file and not Path(url.database).is_file():
        raise InputError(f"The database file {url.database} was not found.")
    return url


def _secrets(url: str) -> list[str]:
    """The password, also in the pieces into which an unescaped "@" or "/" would break it."""
    passwords = re.findall(r"://[^:/]*:(.*)@", url) + re.findall(
        r"(?i)(?:password|pwd)=([^&]+)", url
    )
    pieces = [piece for password in passwords for piece in re.split(r"[@/:?]", password)]
    spellings = {form for text in passwords + pieces for form in (text, unquote(text))}
    return sorted(filter(None, spellings), key=len, reverse=True)
