"""Connecting to the dask cluster that `--scheduler` names."""

from collections.abc import Iterator
from contextlib import contextmanager

from limitlaw.errors import LimitlawError
from limitlaw.runtime.runner import Executor

_CONNECT_SECONDS = 5


@contextmanager
def connected(executor: "Executor | str") -> Iterator[Executor]:
    """For an address, a client that is closed afterwards. Anything else stands for itself."""
    if not isinstance(executor, str):
        yield executor
        return
    if not executor.strip():
        raise LimitlawError("The scheduler's address is empty. Write it like tcp://HOST:8786.")
    try:
        from distributed import Client
    except ImportError:
        raise LimitlawError("A scheduler needs dask: pip install 'dask[distributed]'") from None
    try:
        client = Client(executor, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise LimitlawError(
            f"Cannot reach a dask scheduler at {executor}: {str(error).rstrip('.')}. "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from None
    try:
        yield client
    finally:
        client.close()
