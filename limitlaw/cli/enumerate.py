"""`limitlaw enumerate`."""

from typing import Annotated

import typer

from limitlaw.api.enumerate import enumerate
from limitlaw.cli import options
from limitlaw.cli.output import emit


def enumerate_command(
    model: options.Model,
    n: options.Sizes,
    given: options.Given = None,
    using: options.Using = None,
    listed: Annotated[
        int, typer.Option("--list", metavar="K", help="List the first K classes of each size.")
    ] = 0,
    settings: options.Settings = None,
    plot: options.Plot = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
) -> None:
    """Count, list or draw a model's structures up to isomorphism.

    With --using, structures are compared by those relations alone, and two that the relations
    confuse are shown.

    Example: limitlaw enumerate --model barcode -n 1..6 --using inside,before
    """
    result = enumerate(
        model,
        n,
        given=given,
        using=using,
        listed=listed,
        parameters=options.single_settings(settings),
        jobs=jobs,
        timeout=timeout,
    )
    emit(result, as_json, as_csv, as_latex, plot=plot)
