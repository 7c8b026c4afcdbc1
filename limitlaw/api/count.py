"""`count`: exact probabilities, at given sizes or as a formula for all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from limitlaw.api.count_results import Count, decimal_of
from limitlaw.api.estimate.experiment import settings_in, sweep_of
from limitlaw.api.inputs import (
    Parameters,
    Predicates,
    Sentence,
    Sizes,
    as_condition,
    as_question,
    as_sizes,
    as_tree,
    is_all,
)
from limitlaw.api.latex import exactly
from limitlaw.api.model_text import ModelLike, as_model
from limitlaw.api.progress import progress_bar
from limitlaw.api.result import logic_notes
from limitlaw.api.scheduler import connected
from limitlaw.api.where import as_filter
from limitlaw.errors import LimitlawError
from limitlaw.files.checkpoint import Setting
from limitlaw.logic.counting.job import Resources
from limitlaw.logic.counting.routes import Plan, Problem, plan_for, small_sizes
from limitlaw.logic.counting.rows import CountRow, Outcome
from limitlaw.logic.deriving.fragment import Outside
from limitlaw.logic.deriving.steps import Step
from limitlaw.logic.semantics.arithmetic import Undefined
from limitlaw.runtime.partial_results import until_stopped
from limitlaw.runtime.runner import Executor, checked_jobs
from limitlaw.runtime.stop import Stop

#: A p that is capped at 1 up to a large n would otherwise give a row for each such size.
_MOST_SMALL_SIZES = 100


def count(
    sentence: Sentence,
    model: ModelLike,
    n: Sizes,
    *,
    given: Sentence | None = None,
    where: Sentence | None = None,
    predicates: Predicates = (),
    parameters: Parameters = None,
    route: str | None = None,
    jobs: int | None = None,
    executor: "Executor | str" = None,
    timeout: float | None = None,
    progress: bool | None = None,
) -> Count:
    """A sentence's exact probability at each size, or the distribution of a term built from counts.

    A parameter with a list of values gives a row for each. If any row is past reach, the whole
    count is refused before it starts. With n="all" it derives a `formula`, and the rows are the
    sizes below `valid_from`. `route` forces one way to count, as a second opinion.

    >>> count("connected", "graph(p=p)", 3).rows[0].probability
    -2*p**3 + 3*p**2
    """
    tree, predicates = as_tree(sentence), tuple(predicates)
    sizes = None if is_all(n) else as_sizes(n)
    given, where = (None if text is None else as_tree(text) for text in (given, where))
    checked_jobs(jobs)
    settings = list(settings_in(sweep_of(parameters), len(sizes or [0])))
    if sizes is None and (len(settings) > 1 or route is not None):
        raise LimitlawError(
            "-n all gives one formula, so it takes no --route and no list of values. "
            "Leave a parameter of p unset to keep it as a symbol."
        )
    plans: list[tuple[Setting, Plan]] = []
    rows: list[CountRow] = []
    with connected(executor) as where_to_run, Stop(timeout) as stop, progress_bar(progress) as bar:
        problems = []
        for setting in settings:
            source = as_model(model, setting, leave_unset=sizes is None)
            asked = (source.signature, predicates, setting)
            condition = None if given is None else as_condition(given, *asked)
            kept = None if where is None else as_filter(where, *asked)
            problems.append(Problem(as_question(tree, *asked), source, stop, condition, kept))
        first, models = problems[0], {str(problem.model) for problem in problems}
        result = Count(
            sentence=str(tree),
            model=models.pop() if len(models) == 1 else str(model),
            given=None if given is None else str(given),
            where=None if where is None else str(where),
            rows=(),
            notes=logic_notes(first.question, first.given, first.where),
            is_numeric=first.question.is_numeric,
        )
        resources = Resources(stop, jobs, bar, where_to_run)
        with until_stopped(stop) as ending:
            if sizes is None:
                result, small = stop.run(partial(_for_all_sizes, first, result))
                plans += [(settings[0], plan) for plan in small]
            for setting, problem in zip(settings, problems, strict=True):
                for size in sizes or ():
                    plans.append((setting, stop.run(partial(plan_for, problem, size, route))))
            for task in plans:
                stop.check()
                # A size at which a term is undefined is no error when no size was asked for.
                with suppress(*([Undefined] if sizes is None else [])):
                    rows.append(stop.run(partial(_row, *task, resources)))
    stopped = ending.reason
    if sizes and not stopped and all(row.given_probability == 0 for row in rows):
        raise LimitlawError(
            f"{given} has probability 0 at n = {_listed(sizes)}, so it cannot be given."
        )
    notes = []
    if stopped:
        waiting = [plan.size for _, plan in plans[len(rows) :]] or [*(sizes or ["all"])]
        notes.append(unfinished_note(stopped, waiting[0]))
    notes += [*_notes_on_given(rows), *_notes_on_terms(rows, result), *result.notes]
    return replace(result, rows=tuple(rows), notes=tuple(notes), stopped=stopped)


def _for_all_sizes(problem: Problem, result: Count) -> tuple[Count, list[Plan]]:
    """The result with its formulas, and the plans for the sizes that they leave out."""
    from limitlaw.logic.counting.derived import undefined_sizes

    try:
        derivation, checks = problem.derivation
    except Outside as obstacle:
        return _without_derivation(problem, result, f"No formula was derived. {obstacle}")
    mean, spread = derivation.in_model(derivation.mean), derivation.variance
    undefined = undefined_sizes(problem.relativised[0], problem.model)
    start = max(undefined, default=0) + 1
    mean = replace(mean, valid_from=max(mean.valid_from, start))
    quantity = "mean" if result.is_numeric else "probability"
    ending = Step(f"So for n >= {mean.valid_from} the {quantity} is ", mean.expression, ".")
    result = replace(
        result,
        formula=exactly(mean.expression),
        valid_from=mean.valid_from,
        derivation=(*derivation.steps(), ending, checks),
        curve=None if mean.expression.free_symbols - {derivation.size} else derivation.curve,
    )
    if spread is not None:
        spread = derivation.in_model(spread)
        variance = exactly(spread.expression)
        valid_from = max(spread.valid_from, start)
        result = replace(result, variance=variance, variance_valid_from=valid_from)
    if problem.given is not None:
        possible = "The formula holds wherever the given sentence is possible."
        result = replace(result, notes=(possible, *result.notes))
    plans = []
    below = max(mean.valid_from, result.variance_valid_from or 0)
    for size in filter(problem.model.has_size, range(1, min(below, _MOST_SMALL_SIZES))):
        with suppress(Undefined):
            plans += [] if size in undefined else [plan_for(problem, size, "moments")]
    return result, plans


def _without_derivation(problem: Problem, result: Count, why: str) -> tuple[Count, list[Plan]]:
    """What enumeration reaches at once. A sentence may also hold, or fail, at every large size."""
    from limitlaw.logic.solving.every_size.search import constant_when_large

    if not (plans := small_sizes(problem)):
        raise Outside(why)
    question, condition = problem.relativised
    is_plain = condition is None and not question.is_numeric
    if is_plain and (found := constant_when_large(question, problem.model, problem.stop)):
        value, proof = found
        if proof.valid_from <= plans[-1].size + 1:
            steps, size = (Step(proof.reason),), max(1, proof.valid_from)
            result = replace(result, formula=str(int(value)), valid_from=size, derivation=steps)
            return result, [plan for plan in plans if plan.size < size]
    return replace(result, notes=(why, *result.notes)), plans


def unfinished_note(reason: str, size: int | str) -> str:
    return f"Stopped by {reason} during n = {size}. Only finished rows are given."


def _row(parameters: Setting, plan: Plan, resources: Resources) -> CountRow:
    found, numeric = plan.carry_out(resources), plan.question.is_numeric
    outcomes = None
    if numeric and found.probabilities is not None:
        outcomes = tuple(Outcome(*pair) for pair in found.probabilities.items())
    return CountRow(
        n=plan.size,
        parameters=parameters,
        probability=None if numeric else found.mean,
        mean=found.mean if numeric else None,
        variance=found.variance if numeric else None,
        distribution=outcomes,
        decimal=decimal_of(found.mean),
        given_probability=found.given_probability,
        cases=plan.cases,
        route=plan.shortcut,
    )


def _listed(sizes: Iterable[int]) -> str:
    return ", ".join(map(str, dict.fromkeys(sizes)))


def _notes_on_given(rows: Sequence[CountRow]) -> Iterator[str]:
    if impossible := [row.n for row in rows if row.given_probability == 0]:
        yield f"The given sentence has probability 0 at n = {_listed(impossible)}."
    if any(row.given_probability.free_symbols for row in rows):
        yield "These hold for every p at which the given sentence is possible."


def _notes_on_terms(rows: Sequence[CountRow], result: Count) -> Iterator[str]:
    derived = [row for row in rows if row.mean is not None and row.distribution is None]
    if derived and result.formula is None:
        yield "The method of moments gives a term's mean and variance, but not its distribution."
    if any(row.variance is None for row in derived) or (
        result.is_numeric and result.formula is not None and result.variance is None
    ):
        yield "The variance takes too much work to derive."
