"""`limitlaw cluster` and `limitlaw outliers`."""

from pathlib import Path
from typing import Annotated

import typer

from limitlaw.api.grouping import Hierarchy, cluster
from limitlaw.api.grouping.arguments import checked_method
from limitlaw.api.grouping.methods import OPTIONS
from limitlaw.api.outlying import outliers
from limitlaw.cli import options
from limitlaw.cli.output import emit
from limitlaw.files.saving import require_writable
from limitlaw.structures.errors import LimitlawError

_File = Annotated[Path, typer.Argument(help="Distances or points.")]
_Power = Annotated[float | None, typer.Option("--p", help="The power of the Minkowski metric.")]
_Radius = Annotated[
    float | None, typer.Option("--radius", "--eps", help="How close a neighbour must be.")
]
_MinPoints = Annotated[
    int | None,
    typer.Option(help="dbscan: elements within the radius of a core point, itself too. Default 5."),
]
_Seed = Annotated[int | None, typer.Option(help="Default 0.")]


def cluster_command(
    file: _File,
    method: Annotated[
        str, typer.Option(help="threshold, single, complete, average, kmeans, fuzzy or dbscan.")
    ],
    clusters: Annotated[int | None, typer.Option("--clusters", "-k", help="How many.")] = None,
    height: Annotated[float | None, typer.Option(help="Keep the merges up to this height.")] = None,
    steps: Annotated[
        bool, typer.Option("--steps", help="List each merge with the matrix after it.")
    ] = False,
    newick: Annotated[Path | None, typer.Option(help="Save the tree to this Newick file.")] = None,
    radius: _Radius = None,
    min_points: _MinPoints = None,
    fuzzifier: Annotated[float | None, typer.Option(help="fuzzy: above 1. Default 2.")] = None,
    max_clusters: Annotated[
        int | None, typer.Option(help="kmeans: the most to try by silhouette. Default 10.")
    ] = None,
    restarts: Annotated[int | None, typer.Option(help="kmeans and fuzzy. Default 10.")] = None,
    seed: _Seed = None,
    kind: options.Kind = None,
    metric: options.PointMetric = None,
    p: _Power = None,
    timeout: options.Timeout = None,
    plot: options.Plot = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
) -> None:
    """Cluster distances or points.

    Without --clusters or --height, a linkage is cut just below its root, and kmeans chooses the
    number of clusters by silhouette.

    Example: limitlaw cluster examples/towns.csv --method average --clusters 3 --plot tree.png
    """
    checked_method(method, OPTIONS, newick=newick)
    for output in filter(None, (newick, plot)):
        require_writable(output, file)
    if newick and plot and newick.resolve() == plot.resolve():
        raise LimitlawError(f"--newick and --plot both name {plot}. Give each its own file.")
    result = cluster(
        file,
        method,
        clusters=clusters,
        height=height,
        steps=steps,
        radius=radius,
        min_points=min_points,
        fuzzifier=fuzzifier,
        max_clusters=max_clusters,
        restarts=restarts,
        seed=seed,
        kind=kind,
        metric=metric,
        p=p,
        timeout=timeout,
    )
    writers = [(newick, result.to_newick)] if isinstance(result, Hierarchy) else []
    emit(result, as_json, as_csv, as_latex, plot=plot, files=writers)


def outliers_command(
    file: _File,
    method: Annotated[str, typer.Option(help="single, complete, average, neighbours or dbscan.")],
    neighbours: Annotated[
        int | None, typer.Option("--neighbours", "-k", help="How many others. Default 1.")
    ] = None,
    radius: _Radius = None,
    top: Annotated[
        int | None, typer.Option(help="neighbours, with no radius: how many. Default n/20.")
    ] = None,
    min_points: _MinPoints = None,
    samples: Annotated[
        int | None, typer.Option(help="A linkage: random matrices to compare with; 0 for none.")
    ] = None,
    seed: _Seed = None,
    kind: options.Kind = None,
    metric: options.PointMetric = None,
    p: _Power = None,
    timeout: options.Timeout = None,
    plot: options.Plot = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
) -> None:
    """Find outliers, and for a linkage say how often random distances have one.

    Example: limitlaw outliers examples/towns.csv --method single
    """
    result = outliers(
        file,
        method,
        neighbours=neighbours,
        radius=radius,
        top=top,
        min_points=min_points,
        samples=samples,
        seed=seed,
        kind=kind,
        metric=metric,
        p=p,
        timeout=timeout,
    )
    emit(result, as_json, as_csv, as_latex, plot=plot)
