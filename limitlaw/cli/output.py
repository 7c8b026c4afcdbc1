"""Printing a result, and the exit status that goes with it."""

import json
import sys

import typer

from limitlaw.api.result import Result
from limitlaw.structures.stop import INTERRUPT

BAD_INPUT, TIMED_OUT, INTERRUPTED = 2, 3, 130


def status_after(reason: str | None) -> int:
    return INTERRUPTED if reason == INTERRUPT else TIMED_OUT


def emit(
    result: Result, as_json: bool = False, as_csv: bool = False, as_latex: bool = False
) -> None:
    """Print to standard output, and exit with 3 or 130 if the work was cut short."""
    if as_json:
        print(json.dumps(result.to_dict(), allow_nan=False))
    elif as_csv:
        report = result.report()
        heading = [f"{name}: {value}" for name, value in report.facts.items()]
        complain("\n".join([*heading, *report.notes]))
        print(result.to_csv(), end="")
    else:
        print(result.to_latex() if as_latex else result)
    if result.cut_short:
        raise typer.Exit(status_after(result.cut_short))


def complain(message: str) -> None:
    """Print to standard error, with any control character from a user's file made visible."""
    visible = (c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in message)
    print("".join(visible), file=sys.stderr)
