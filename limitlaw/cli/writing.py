"""Writing a result's files so that a refusal to write one does not lose the result."""

from collections.abc import Callable, Iterable
from pathlib import Path

import typer

from limitlaw.api.result import Result
from limitlaw.cli.output import BAD_INPUT, complain, emit
from limitlaw.structures.errors import LimitlawError, Stopped


def emit_after(
    writers: Iterable[tuple[Path | None, Callable[[Path], object]]], result: Result, *formats: bool
) -> None:
    """Write each file that was asked for, print the result, and then name any file not written."""
    failures = []
    for path, write in writers:
        try:
            if path is not None:
                write(path)
        except LimitlawError as error:
            failures.append(f"error: {path} was not written. {error}")
        except Stopped:
            failures.append(f"{path} was not written, because the work was not finished.")
    try:
        emit(result, *formats)
    finally:
        for failure in failures:
            complain(failure)
    if failures:
        raise typer.Exit(BAD_INPUT)
