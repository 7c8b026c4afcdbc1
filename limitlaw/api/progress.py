"""The progress bar, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from limitlaw.runtime.runner import Progress

_QUIET_SECONDS = 0.5


@contextmanager
def progress_bar(wanted: bool | None) -> Iterator[Progress]:
    """A callback that shows a bar once the work has lasted a moment.

    By default there is one only on a terminal, so that logs and saved notebooks stay clean.
    """
    wanted = sys.stderr.isatty() if wanted is None else wanted
    began = time.monotonic()
    bar: Any = None

    def update(description: str, done: int, total: int) -> None:
        nonlocal bar
        if not wanted or time.monotonic() - began < _QUIET_SECONDS:
            return
        if bar is None:
            bar = stack.enter_context(_bar())
            bar.add_task(description)
        task = bar.tasks[0]
        if task.description != description:
            bar.reset(task.id, description=description)
        bar.update(task.id, completed=done, total=total)

    with ExitStack() as stack:
        yield update


def _bar() -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
