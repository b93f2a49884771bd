"""Work for another core while the rows are read."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")


def meanwhile(work: Callable[[], Result]) -> Callable[[], Result]:
    """A function that waits for the result. A run that is refused ends without waiting."""
    future = Future[Result]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future.result


@contextmanager
def alongside(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """The same, but the work has ended when the block has."""
    result = meanwhile(work)
    try:
        yield result
    finally:
        with suppress(Exception):
            result()


def one_ahead(items: Iterator[Result]) -> Iterator[Result]:
    """Each item is made while the caller works on the one before."""
    item = next(items, None)
    while item is not None:
        with alongside(lambda: next(items, None)) as coming:
            yield item
        item = coming()
