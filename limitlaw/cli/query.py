"""`limitlaw query`."""

from typing import Annotated, Any

import typer

from limitlaw.api.query import query
from limitlaw.cli import options
from limitlaw.cli.output import emit


@options.reads_files()
def query_command(
    formula: Annotated[str, typer.Argument(help="A formula with free variables, or @FILE.")],
    file: options.File,
    where: options.Where = None,
    settings: options.Settings = None,
    engine: options.Engine = "native",
    explain: options.Explain = False,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
    **reading: Any,
) -> None:
    """List the elements, pairs or tuples of your data that satisfy a formula.

    Example: limitlaw query 'nearest(x,y) and nearest(y,x)' towns.csv
    """
    result = query(
        formula,
        file,
        where=where,
        parameters=options.single_settings(settings),
        engine=engine,
        explain=explain,
        timeout=timeout,
        **reading,
    )
    emit(result, as_json, as_csv, as_latex)
