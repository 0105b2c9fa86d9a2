"""Play on a Dask cluster."""

from __future__ import annotations

import contextlib
import logging
import time
from collections.abc import Collection, Iterator
from concurrent.futures import Executor, Future
from typing import Any

from rulelang.errors import UsageError, install_hint, printable

_CONNECT_SECONDS = 10
#: How long a run waits for a silent scheduler, or for a worker to come back.
_PATIENCE_SECONDS = 20.0


@contextlib.contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor for the scheduler at `address`, and the number of threads that it has."""
    try:
        import distributed
    except ImportError:
        raise UsageError(f"a Dask scheduler needs {install_hint('dask')}") from None
    # It would log a traceback for a loss that the run reports in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        message = f"cannot reach a Dask scheduler at '{address}': {error}"
        raise UsageError(printable(message)) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            message = f"the Dask scheduler at '{address}' has no workers"
            raise UsageError(printable(message)) from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())


class Watch:
    """Dask's executor keeps its jobs waiting for ever, so its client is asked about the workers."""

    def __init__(self, executor: Executor) -> None:
        is_dask = type(executor).__module__.startswith("distributed.")
        self._client: Any = vars(executor)["_client"] if is_dask else None
        self._last_seen: float | None = None
        self._began = time.monotonic()

    def loss(self, done: Collection[Future[Any]]) -> str:
        """Why the other jobs will never be done, or "" while they may be."""
        client = self._client
        if client is None:
            return ""
        if done and not any(job.cancelled() or job.exception() for job in done):
            self._last_seen = time.monotonic()
            return ""
        try:
            if client.status != "running":
                return "the Dask scheduler is gone"
            if client.sync(client.scheduler.ncores, callback_timeout=_PATIENCE_SECONDS):
                self._last_seen = time.monotonic()
        except (OSError, RuntimeError, AttributeError):
            return "the Dask scheduler does not answer"
        # The first workers that a cluster has asked for may wait long in a queue.
        if self._last_seen is None and client.cluster is not None and client.cluster.plan:
            return ""
        is_late = time.monotonic() - (self._last_seen or self._began) > _PATIENCE_SECONDS
        return "the Dask scheduler has no workers" if is_late else ""
