"""`limitlaw catalogue`."""

from typing import Annotated

import typer

from limitlaw.api.catalogue import catalogue
from limitlaw.cli import options
from limitlaw.cli.output import emit


def catalogue_command(
    name: Annotated[str | None, typer.Argument(help="Show this entry in full.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the built-in definitions and the named sentences.

    Example: limitlaw catalogue farthest_mutual
    """
    emit(catalogue(name), as_json)
