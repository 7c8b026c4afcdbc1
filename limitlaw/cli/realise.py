"""`limitlaw realise`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from limitlaw.api.read import as_distances
from limitlaw.api.realise import realise, specimen
from limitlaw.cli import options
from limitlaw.cli.found import emit_and_keep, require_room
from limitlaw.runtime.stop import Stop


@options.reads_files(barcodes=False)
def realise_command(
    file: Annotated[Path, typer.Argument(help="Distances or points.")],
    space: Annotated[str, typer.Option("--in", help="points, metric or line.")] = "points",
    destination: Annotated[
        Path | None, typer.Option("--save", help="Save the points or the metric.")
    ] = None,
    plot: options.Plot = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
    **reading: Any,
) -> None:
    """Find Euclidean points, a true metric or points on a line with the same edge order.

    Example: limitlaw realise examples/towns.csv --in line
    """
    with Stop(timeout) as stop:
        data = as_distances(file, "An edge order", reading)
    if destination is not None:
        require_room(destination, specimen(data, space), file)
    result = realise(data, space, timeout=max(stop.remaining, 1e-9))
    emit_and_keep(result, result.structure, destination, plot, (as_json, as_csv, as_latex))
