"""`limitlaw discover`."""

from typing import Annotated

import typer

from limitlaw.api.discover import BUDGET, MOST, SIZE, discover
from limitlaw.cli import options
from limitlaw.cli.limit import Budget
from limitlaw.cli.output import emit
from limitlaw.logic.discovery.sentences import MOST_ATOMS, VARIABLES


def discover_command(
    model: options.Model,
    using: Annotated[
        str | None,
        typer.Option("--using", help="Relations to add to the model's symbols, such as nearest."),
    ] = None,
    size: Annotated[int, typer.Option("-n", help="The size at which to confirm a find.")] = SIZE,
    variables: Annotated[
        int, typer.Option("--variables", help="The most variables in a sentence.")
    ] = len(VARIABLES),
    atoms: Annotated[
        int, typer.Option("--atoms", help="The most atoms in a sentence.")
    ] = MOST_ATOMS,
    most: Annotated[int, typer.Option("--most", help="Stop after this many finds.")] = MOST,
    settings: options.Settings = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    timeout: Budget = BUDGET,
    plot: options.Plot = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
) -> None:
    """Hunt for short sentences whose probability goes neither to 0 nor to 1.

    Example: limitlaw discover --model edge-order --using nearest
    """
    result = discover(
        model,
        size,
        using=() if using is None else using,
        variables=variables,
        atoms=atoms,
        most=most,
        seed=seed,
        parameters=options.single_settings(settings),
        jobs=jobs,
        timeout=timeout,
    )
    emit(result, as_json, as_csv, as_latex, plot=plot)
