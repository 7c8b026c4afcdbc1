"""`limitlaw separate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from limitlaw.api.classes import HELD_OUT
from limitlaw.api.separate import separate
from limitlaw.cli import options
from limitlaw.cli.output import emit
from limitlaw.logic.discovery.learning import MOST_VARIABLES
from limitlaw.logic.discovery.sentences import MOST_ATOMS

Side = Annotated[Path, typer.Argument(help="A file, or a folder of files of one class.")]


@options.reads_files()
def separate_command(
    first: Side,
    second: Side,
    using: options.Using = None,
    values: Annotated[
        bool, typer.Option("--values", help="Classes: compare lengths and numbers too.")
    ] = False,
    variables: Annotated[int, typer.Option(help="Classes: the most variables.")] = MOST_VARIABLES,
    atoms: Annotated[int, typer.Option(help="Classes: the most atoms.")] = MOST_ATOMS,
    effort: Annotated[float, typer.Option(help="Classes: multiply the work allowed.")] = 1,
    held_out: Annotated[
        float, typer.Option(help="Classes: the share kept for scoring.", show_default="1/3")
    ] = HELD_OUT,
    seed: options.Seed = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
    **reading: Any,
) -> None:
    """Find a sentence that is true of one structure, or one class, and false of the other.

    For two files it has the least quantifier rank. For two folders it is learned, and scored on
    files that the search never saw.

    Example: limitlaw separate bars.txt other_bars.txt --using inside,before
    """
    result = separate(
        first,
        second,
        using=using,
        values=values,
        variables=variables,
        atoms=atoms,
        effort=effort,
        held_out=held_out,
        seed=seed,
        timeout=timeout,
        **reading,
    )
    emit(result, as_json, as_csv, as_latex)
