"""`limitlaw barcode`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from limitlaw.api.barcode import persistence, require_barcode_file, require_cut_off_rule
from limitlaw.api.complexes import rips_complex
from limitlaw.cli import options
from limitlaw.cli.output import emit
from limitlaw.errors import LimitlawError, require_integer
from limitlaw.files.reading import Reading
from limitlaw.files.safe_write import require_writable
from limitlaw.plots.canvas import require_plottable


@options.reads_files(barcodes=False)
def barcode_command(
    file: Annotated[Path, typer.Argument(help="Distances or points.")],
    max_dim: Annotated[int, typer.Option(help="Compute dimensions 0 to this.")] = 1,
    field: Annotated[int, typer.Option(help="A prime p, for coefficients in Z/p.")] = 2,
    max_scale: Annotated[float | None, typer.Option(help="Cut the filtration off here.")] = None,
    at: Annotated[float | None, typer.Option(help="Give the complex at this scale.")] = None,
    betti: Annotated[bool, typer.Option("--betti", help="Give the Betti curve.")] = False,
    save: Annotated[
        Path | None, typer.Option(help="Write the bars for check and distance.")
    ] = None,
    dim: Annotated[str | None, typer.Option(help="Save only this dimension, or all.")] = None,
    cut_off: Annotated[
        str | None, typer.Option(help="In the saved file, end or drop the bars that are cut off.")
    ] = None,
    plot: options.Plot = None,
    diagram: Annotated[Path | None, typer.Option(help="Draw the diagram to this file.")] = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
    **reading: Any,
) -> None:
    """Compute the Vietoris-Rips barcode of distances or points.

    Example: limitlaw barcode examples/circle.csv --max-dim 1 --save bars.csv --plot bars.png
    """
    if save is None and (dim is not None or cut_off is not None):
        raise LimitlawError("--dim and --cut-off go with --save. To compute more, use --max-dim.")
    if at is not None and (betti or save or diagram or max_scale is not None):
        raise LimitlawError("--at cannot be used with --max-scale, --betti, --save or --diagram.")
    require_cut_off_rule(cut_off)
    if save is not None:
        require_barcode_file(save, dim)
    if (chosen := Reading.of({"dim": dim}).dim) not in (None, "all"):
        require_integer("With this --max-dim, --dim", chosen, 0, max_dim)
    if diagram is not None:
        require_plottable(diagram)
    for path in filter(None, (save, plot, diagram)):
        require_writable(path, file)
    if at is not None:
        found = rips_complex(file, at, max_dim, field=field, timeout=timeout, **reading)
        emit(found, as_json, as_csv, as_latex, plot=plot)
        return
    barcode = persistence(
        file, max_dim, field=field, max_scale=max_scale, timeout=timeout, **reading
    )
    result = barcode.betti_curve() if betti else barcode
    writers = [
        (save, lambda path: barcode.save(path, chosen, cut_off=cut_off)),
        (plot, lambda path: result.plot(path=path)),
        (diagram, lambda path: barcode.plot_diagram(path=path)),
    ]
    emit(result, as_json, as_csv, as_latex, files=writers)
