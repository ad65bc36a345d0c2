"""Running a build's blocks on Dask distributed."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import TypeVar

from keykin.core.errors import KeykinError

SCHEDULER_WAIT = 10  # seconds
WORKER_WAIT = 30

Shared = TypeVar("Shared")
Result = TypeVar("Result")


def on_cluster(
    address: str, prepare: Callable[[], Shared], search: Callable[[Shared, range], Result], blocks: list[range]
) -> Iterator[Result]:
    """Each block's result, in order. `prepare` is a task too, so Dask can redo whatever a lost worker held."""
    try:
        import dask
        from distributed import Client, KilledWorker
        from distributed.comm.addressing import get_address_host_port
    except ImportError as error:
        raise KeykinError("Building on a scheduler needs Dask: pip install 'keykin[cluster]'") from error

    try:
        get_address_host_port(address, strict=False)
    except (ValueError, NotImplementedError) as error:
        raise KeykinError(f"{address} is not a scheduler's address. It should look like tcp://HOST:8786.") from error

    try:
        client = Client(address, timeout=SCHEDULER_WAIT, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise KeykinError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error

    # The ads travel inside the task on purpose: scattered data is lost with the worker that holds it.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "100GB"}):
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT)
        except TimeoutError as error:
            raise KeykinError(f"The scheduler has no workers. Start one with `dask worker {address}`.") from error
        prepared = client.submit(prepare, pure=False)
        tasks = [client.submit(search, prepared, block, pure=False, priority=-block.start) for block in blocks]
        try:
            while tasks:
                yield tasks.pop(0).result()
        except (KilledWorker, ImportError, CancelledError, OSError) as error:
            raise KeykinError(f"The build failed on the Dask cluster: {error}") from error
