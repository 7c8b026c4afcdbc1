"""`limitlaw sample`."""

from pathlib import Path
from typing import Annotated

import typer

from limitlaw.api import read as reading
from limitlaw.api.draw import draw
from limitlaw.api.inputs import as_sizes
from limitlaw.api.sample import draw_sample
from limitlaw.cli import options
from limitlaw.cli.estimate import Patience
from limitlaw.cli.output import emit
from limitlaw.errors import LimitlawError
from limitlaw.logic.sampling import PATIENCE


def sample_command(
    model: options.Model,
    n: Annotated[str, typer.Option("-n", help="The size.")],
    seed: options.Seed = None,
    given: Annotated[str | None, typer.Option(help="A sentence that it must satisfy.")] = None,
    where: options.Where = None,
    settings: options.Settings = None,
    save: Annotated[Path | None, typer.Option(help="Write it to a file that check reads.")] = None,
    plot: options.Plot = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    patience: Patience = PATIENCE,
    as_json: options.Json = False,
) -> None:
    """Draw one random structure, and show, save or plot it.

    Example: limitlaw sample --model barcode -n 6 --given no_nesting --plot bars.png
    """
    size, *more = as_sizes(n)
    if more:
        raise LimitlawError(f"sample draws one structure, so -n takes one size, not {n}.")
    if save is not None:
        reading.require_saveable(save)
    result = draw_sample(
        model,
        size,
        seed,
        given=given,
        where=where,
        parameters=options.single_settings(settings),
        jobs=jobs,
        timeout=timeout,
        patience=patience,
    )
    if save is not None:
        texts = (text[1:] for text in (given, where) if text and text.startswith("@"))
        reading.require_saveable(save, *result.inputs, *texts)
    writers = [
        (save, lambda path: reading.save(result.structure, path)),
        (plot, lambda path: draw(result.structure, path=path)),
    ]
    emit(result, as_json, files=writers)
