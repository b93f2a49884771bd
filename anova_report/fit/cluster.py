"""Tasks on a Dask cluster. All that is peculiar to Dask is in this file."""

import logging
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from typing import Any, TypeVar

from anova_report import __version__
from anova_report.errors import AnovaReportError, InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 4.0
# Long enough for a worker that died to be started again.
WORKER_SECONDS = 20.0
_POLL_SECONDS, _FETCH_SECONDS = 1.0, 120.0
# Enough to keep every thread busy, and few enough that waiting results take little memory.
_TASKS_A_THREAD = 4
_PACKAGE = "anova-report"


@dataclass(frozen=True)
class Cluster:
    client: Any
    address: str

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in the order of the items. Dask runs a dead worker's tasks again."""
        running: deque[Any] = deque()
        try:
            window = _TASKS_A_THREAD * max(1, sum(self.client.nthreads().values()))
            for item in items:
                running.append(self._submit(function, item))
                if len(running) >= window:
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())
        except (CancelledError, OSError) as error:
            raise AnovaReportError(
                f"The Dask scheduler at {self.address} stopped answering."
            ) from error

    def _submit(self, function: Callable[[Item], Result], item: Item) -> Any:
        from cloudpickle import dumps

        if self.client.status != "running":
            raise CancelledError
        # As bytes, a task is not taken apart by Dask, nor are its rows shown in Dask's logs.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(_perform, _Sealed(dumps((function, item))), pure=False)

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        while True:
            try:
                result = future.result(
                    _POLL_SECONDS if future.status == "pending" else _FETCH_SECONDS
                )
            except TimeoutError:
                self.require_workers(AnovaReportError)
            except KilledWorker as error:
                raise AnovaReportError(
                    "Each worker that tried one of the tasks died, perhaps for want of memory."
                ) from error
            else:
                break
        if isinstance(result, AnovaReportError):
            raise result
        return result

    def require_workers(self, failure: type[AnovaReportError]) -> None:
        """Without workers, Dask would wait for ever."""
        if self.client.status != "running":
            raise CancelledError
        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise failure(
                f"The Dask scheduler at {self.address} has no workers. "
                f"Start one with: dask worker {self.address}"
            ) from error

    def require_package(self) -> None:
        """Another version might read the same task differently, and give a wrong number."""
        for worker, theirs in self.client.run(version, _PACKAGE, on_error="return").items():
            if isinstance(theirs, str | PackageNotFoundError) and theirs != __version__:
                found = f"version {theirs}" if isinstance(theirs, str) else "no copy"
                raise InputError(
                    f"The worker at {worker} has {found} of {_PACKAGE}. "
                    f"Install version {__version__} on the scheduler and every worker."
                )


@dataclass(frozen=True, repr=False)
class _Sealed:
    content: bytes


def _perform(task: _Sealed) -> object:
    """A refusal goes back as a value, since a worker would log it as a fault."""
    function, item = pickle.loads(task.content)
    try:
        return function(item)
    except AnovaReportError as refusal:
        return refusal


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    if not find_spec("distributed"):
        raise InputError('--scheduler needs the "cluster" extra: pip install "dask[distributed]"')
    # Dask sets up its logging on import, which must come before that is turned off.
    distributed = import_module("distributed")
    with _quiet(), closing(_client(distributed, address)) as client:
        cluster = Cluster(client, address)
        cluster.require_workers(InputError)
        cluster.require_package()
        yield cluster


def _client(distributed: Any, address: str) -> Any:
    """The address is checked first: given one that it cannot use, a client hangs and complains."""
    secure = address.startswith(("tls:", "wss:"))
    try:
        distributed.comm.resolve_address(address)
        if secure and not distributed.Security().get_connection_args("client")["ssl_context"]:
            raise InputError(
                f"{address} needs certificates. Name them in Dask's configuration, "
                "under distributed.comm.tls."
            )
        with warnings.catch_warnings():
            # It also objects to libraries that no task uses.
            warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
            return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, "
            "or leave out --scheduler to run on this machine."
        ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs each failure to stderr, and here each also becomes one plain message."""
    logger = logging.getLogger("distributed")
    handlers, logger.handlers = logger.handlers, [logging.NullHandler()]
    try:
        yield
    finally:
        logger.handlers = handlers
