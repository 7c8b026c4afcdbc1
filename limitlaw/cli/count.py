"""`limitlaw count`."""

from limitlaw.api.count import count
from limitlaw.cli import options
from limitlaw.cli.output import emit


def count_command(
    sentence: options.Sentence,
    model: options.Model,
    n: options.Sizes,
    given: options.Given = None,
    where: options.Where = None,
    settings: options.Settings = None,
    plot: options.Plot = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    as_latex: options.Latex = False,
) -> None:
    """The exact probability of a sentence, or the distribution of a count, at small sizes.

    With 'graph(p=p)' it is a polynomial in p.

    Example: limitlaw count farthest_mutual --model edge-order -n 3..5
    """
    result = count(
        sentence,
        model,
        n,
        given=given,
        where=where,
        parameters=options.settings_of(settings),
        jobs=jobs,
        executor=scheduler,
        timeout=timeout,
    )
    emit(result, as_json, as_csv, as_latex, plot=plot)
