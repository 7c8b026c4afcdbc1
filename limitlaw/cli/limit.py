"""`limitlaw limit`."""

from typing import Annotated

import typer

from limitlaw.api.limit import BUDGET, limit
from limitlaw.cli import options
from limitlaw.cli.estimate import Route
from limitlaw.cli.output import emit
from limitlaw.logic.sampling.routes import AUTO

Budget = Annotated[float, typer.Option("--timeout", help="The budget, in seconds.")]


def limit_command(
    sentence: options.Sentence,
    model: options.Model,
    sizes: Annotated[
        str | None, typer.Option("-n", help="Sample these sizes in place of the timed ladder.")
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option("--samples", help="With -n: how many at each size. Default: 10000."),
    ] = None,
    given: options.Given = None,
    settings: options.Settings = None,
    seed: options.Seed = None,
    route: Route = AUTO,
    jobs: options.Jobs = None,
    timeout: Budget = BUDGET,
    plot: options.Plot = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
) -> None:
    """Say where a sentence's probability, or a term's mean, goes as n grows, and how we know.

    The limit is proved where a 0-1 law or the method of moments decides it. A parameter of p that
    has no value stays a symbol. Otherwise it is conjectured from exact counts, or only a trend is
    given, which describes the sizes sampled.

    Example: limitlaw limit meets_all --model barcode
    """
    result = limit(
        sentence,
        model,
        sizes,
        given=given,
        samples=samples,
        seed=seed,
        route=route,
        parameters=options.single_settings(settings),
        jobs=jobs,
        timeout=timeout,
    )
    emit(result, as_json, as_csv, as_latex, plot=plot)
