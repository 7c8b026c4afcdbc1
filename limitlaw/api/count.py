"""`count`: exact probabilities, and exact distributions of terms built from counts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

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
)
from limitlaw.api.latex import Exactly
from limitlaw.api.model_text import ModelLike, as_model
from limitlaw.api.progress import progress_bar
from limitlaw.api.result import NOT_IN_JSON, Report, Result, logic_notes
from limitlaw.api.scheduler import connected
from limitlaw.api.where import as_filter
from limitlaw.errors import LimitlawError
from limitlaw.files.checkpoint import Setting
from limitlaw.files.saving import Destination
from limitlaw.logic.counting.distribution import Plan, plan_count
from limitlaw.logic.counting.exact import Exact
from limitlaw.logic.counting.job import Workforce
from limitlaw.logic.counting.rows import CountRow, Outcome
from limitlaw.plots.canvas import plotted
from limitlaw.plots.exact import draw_count
from limitlaw.runtime.ending import until_stopped
from limitlaw.runtime.runner import Executor, checked_jobs
from limitlaw.runtime.stop import Stop

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_LONGEST_CELL = 60


@dataclass(frozen=True)
class Count(Result):
    sentence: str
    model: str
    given: str | None
    where: str | None
    #: Finished rows only.
    rows: tuple[CountRow, ...]
    notes: tuple[str, ...]
    is_numeric: bool = field(metadata=NOT_IN_JSON)
    stopped: str | None = None
    evidence: str = "exact"

    def report(self) -> Report:
        inputs = {"model": self.model, "where": self.where, "given": self.given}
        facts = {name: text for name, text in inputs.items() if text is not None}
        columns, whole = self._table()
        rows, notes = [list(map(_shortened, row)) for row in whole], list(self.notes)
        if rows != whole:
            notes.insert(0, "Long fractions are shortened here; --json and --csv give every digit.")
        # A long polynomial goes last, so that it pushes no other column off the screen.
        cells = list(zip(columns, *rows, strict=True))
        cells.sort(key=lambda column: any(len(str(cell)) > _LONGEST_CELL for cell in column))
        heading, *body = zip(*(c for c in cells if set(c[1:]) != {None}), strict=True)
        return Report(self.sentence, {**facts, "evidence": self.evidence}, heading, body, notes)

    def _table(self) -> tuple[list[str], list[list[object]]]:
        records = [record for row in self.rows for record in self._records(row)]
        columns = list(records[0]) if records else ["n", "probability"]
        return columns, [list(record.values()) for record in records]

    def _records(self, row: CountRow) -> Iterator[dict[str, object]]:
        from limitlaw.logic.counting.digits import exact_text

        def record(exact: Exact | None, **what: str) -> dict[str, object]:
            text = "undefined" if exact is None else Exactly(exact, exact_text(exact))
            heading = "exact" if self.is_numeric else "probability"
            method = row.route or f"{row.cases:,} case{'s' * (row.cases != 1)}"
            fixed = {"n": row.n, **what, heading: text, "decimal": _decimal(exact), "by": method}
            named = {f"{k}=" if k in fixed else k: v for k, v in row.parameters.items()}
            return {**named, **fixed}

        if not self.is_numeric:
            yield record(row.probability)
            return
        yield record(row.mean, quantity="mean")
        yield record(row.variance, quantity="variance")
        for outcome in row.distribution or ():
            yield record(outcome.probability, quantity=f"P({outcome.value})")

    def plot(self, ax: "Axes | None" = None, path: Destination | None = None) -> "Axes":
        """Probabilities against n, p or a swept parameter; for a term, its distributions."""
        conditions = (("where", self.where), ("given", self.given))
        setting = self.model + "".join(f", {word} {text}" for word, text in conditions if text)
        draw = partial(draw_count, self.rows, self.is_numeric, self.sentence, setting)
        return plotted(draw, ax, path)


def _decimal(exact: Exact | None) -> float | None:
    return None if exact is None or exact.free_symbols else float(exact.evalf(20, maxn=1000))


def _shortened(cell: object) -> object:
    parts = cell.split("/") if isinstance(cell, str) and len(cell) > _LONGEST_CELL else []
    if len(parts) != 2 or not all(map(str.isdigit, parts)):
        return cell
    return "/".join(f"{p[:8]}…({len(p):,} digits)" if len(p) > 24 else p for p in parts)


def count(
    sentence: Sentence,
    model: ModelLike,
    n: Sizes,
    *,
    given: Sentence | None = None,
    where: Sentence | None = None,
    predicates: Predicates = (),
    parameters: Parameters = None,
    jobs: int | None = None,
    executor: "Executor | str" = None,
    timeout: float | None = None,
    progress: bool | None = None,
) -> Count:
    """A sentence's exact probability at each size, or the distribution of a term built from counts.

    A parameter with a list of values gives a row for each. If any row is past reach, the whole
    count is refused before it starts.

    >>> count("connected", "graph(p=p)", 3).rows[0].probability
    -2*p**3 + 3*p**2
    """
    tree, sizes, predicates = as_tree(sentence), as_sizes(n), tuple(predicates)
    given, where = (None if text is None else as_tree(text) for text in (given, where))
    checked_jobs(jobs)
    plans: list[tuple[Setting, Plan]] = []
    models = set()
    for setting in settings_in(sweep_of(parameters), len(sizes)):
        source = as_model(model, setting)
        asked = (source.signature, predicates, setting)
        question = as_question(tree, *asked)
        condition = None if given is None else as_condition(given, *asked)
        kept = None if where is None else as_filter(where, *asked)
        plans += [(setting, plan_count(question, source, size, condition, kept)) for size in sizes]
        models.add(str(source))

    with connected(executor) as where_to_run, Stop(timeout) as stop, progress_bar(progress) as bar:
        workforce, rows = Workforce(stop, jobs, bar, where_to_run), []
        with until_stopped(stop) as ending:
            for task in plans:
                stop.check()
                rows.append(stop.run(partial(_row, *task, workforce)))
    stopped = ending.reason
    if not stopped and all(row.given_probability == 0 for row in rows):
        raise LimitlawError(
            f"{given} has probability 0 at n = {_listed(sizes)}, so it cannot be given."
        )
    notes = [unfinished_note(stopped, plans[len(rows)][1].size)] if stopped else []
    return Count(
        sentence=str(tree),
        model=models.pop() if len(models) == 1 else str(model),
        given=None if given is None else str(given),
        where=None if where is None else str(where),
        rows=tuple(rows),
        notes=(*notes, *_notes_on_given(rows), *logic_notes(question, condition, kept)),
        is_numeric=question.is_numeric,
        stopped=stopped,
    )


def unfinished_note(reason: str, size: int) -> str:
    return f"Stopped by {reason} during n = {size}. Only finished rows are given."


def _row(parameters: Setting, plan: Plan, workforce: Workforce) -> CountRow:
    found, numeric = plan.carry_out(workforce), plan.question.is_numeric
    outcomes = tuple(Outcome(*pair) for pair in found.probabilities.items())
    return CountRow(
        n=plan.size,
        parameters=parameters,
        probability=None if numeric else found.mean,
        mean=found.mean if numeric else None,
        variance=found.variance if numeric else None,
        distribution=outcomes if numeric else None,
        decimal=_decimal(found.mean),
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
