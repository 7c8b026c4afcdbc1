"""`limitlaw estimate`."""

from pathlib import Path
from typing import Annotated

import typer

from limitlaw.api.estimate import GivenUp, estimate
from limitlaw.api.estimate.run import DEFAULT_SAMPLES
from limitlaw.cli import options
from limitlaw.cli.output import complain, emit
from limitlaw.errors import LimitlawError
from limitlaw.logic.sampling import PATIENCE
from limitlaw.logic.sampling.routes import AUTO

Patience = Annotated[
    float, typer.Option(help="Seconds before giving up on a --given that is almost never met.")
]
Route = Annotated[
    str,
    typer.Option(help="shuffle draws each sample whole; on-demand computes only what is read."),
]


def estimate_command(
    sentence: options.Sentence,
    model: options.Model,
    n: options.Sizes,
    samples: options.Samples = DEFAULT_SAMPLES,
    seed: options.Seed = None,
    given: options.Given = None,
    where: options.Where = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUES", help="A parameter: c=0.5, or c=1,2,3."),
    ] = None,
    towards: Annotated[
        str | None,
        typer.Option(
            metavar="VALUE", help="Fit the rate of approach to this limit, such as 'exp(-c^3/6)'."
        ),
    ] = None,
    confidence: Annotated[float, typer.Option(help="The intervals' coverage.")] = 0.95,
    out: Annotated[
        Path | None, typer.Option(help="Save to this file as it goes, and resume from it.")
    ] = None,
    plot: options.Plot = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
    patience: Patience = PATIENCE,
    engine: options.Engine = "native",
    route: Route = AUTO,
    explain: options.Explain = False,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
) -> None:
    """Sample the probability of a sentence, or the mean of a numeric term, at each size.

    Example: limitlaw estimate farthest_mutual --model edge-order -n 10,100,1000
    """
    if out is not None and plot is not None and out.resolve() == plot.resolve():
        raise LimitlawError(f"--out and --plot both name {out}. Give each a file of its own.")
    try:
        result = estimate(
            sentence,
            model,
            n,
            samples,
            seed,
            given=given,
            where=where,
            parameters=options.settings_of(settings),
            towards=towards,
            confidence=confidence,
            engine=engine,
            route=route,
            explain=explain,
            out=out,
            jobs=jobs,
            executor=scheduler,
            timeout=timeout,
            patience=patience,
            forecast=True,
        )
    except GivenUp as error:
        if any(row.samples for row in error.finished.rows):
            emit(error.finished, as_json, as_csv, as_latex)
        raise
    if result.plan and (as_csv or as_latex):
        complain(result.plan)
    emit(result, as_json, as_csv, as_latex, plot=plot)
