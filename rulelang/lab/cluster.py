"""Play on a Dask cluster."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

from rulelang.errors import UsageError, printable

_CONNECT_SECONDS = 10


@contextlib.contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor for the scheduler at `address`, and the number of threads that it has."""
    try:
        import distributed
    except ImportError:
        raise UsageError(
            "a Dask scheduler needs the extra 'dask': install rulelang[dask]"
        ) from None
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
