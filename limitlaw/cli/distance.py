"""`limitlaw distance`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from limitlaw.api.distance import distance_matrix, require_bound
from limitlaw.api.read import require_saveable
from limitlaw.cli import options
from limitlaw.cli.output import emit
from limitlaw.errors import LimitlawError


@options.reads_files()
def distance_command(
    files: Annotated[list[Path], typer.Argument(help="Two or more barcodes or other structures.")],
    metric: Annotated[
        str, typer.Option(help="wasserstein, bottleneck, edit or pattern.")
    ] = "wasserstein",
    order: Annotated[float | None, typer.Option(help="Wasserstein's exponent. Default: 1.")] = None,
    norm: Annotated[
        float | None, typer.Option(help="The p-norm on (birth, death). Default: inf, the sup norm.")
    ] = None,
    using: options.Using = None,
    exact_up_to: Annotated[
        int | None, typer.Option(help="For edit, ask z3 up to this many elements. Default: 10.")
    ] = None,
    pattern_size: Annotated[
        int | None, typer.Option(help="How many elements a pattern has. Default: 3.")
    ] = None,
    samples: Annotated[
        int | None, typer.Option(help="Patterns to draw, if too many to count. Default: 1000000.")
    ] = None,
    seed: options.Seed = None,
    out: Annotated[Path | None, typer.Option(help="Write a labelled distance matrix.")] = None,
    bound: Annotated[
        str | None, typer.Option(help="Write the low or high bounds to --out instead.")
    ] = None,
    plot: options.Plot = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
    **reading: Any,
) -> None:
    """Measure how far apart barcodes are, or any structures with the same relations.

    Example: limitlaw distance examples/bars.txt examples/other_bars.txt --metric bottleneck
    """
    require_bound(bound)
    if bound is not None and out is None:
        raise LimitlawError("--bound chooses what --out writes; give a file with --out.")
    if out is not None:
        require_saveable(out, *files)
    matrix = distance_matrix(
        files,
        metric,
        order=order,
        norm=norm,
        using=using,
        exact_up_to=exact_up_to,
        pattern_size=pattern_size,
        samples=samples,
        seed=seed,
        timeout=timeout,
        **reading,
    )
    writers = [
        (out, lambda path: matrix.save(path, bound=bound)),
        (plot, lambda path: matrix.plot(path=path)),
    ]
    emit(matrix.pair(0, 1) if len(files) == 2 else matrix, as_json, as_csv, as_latex, files=writers)
