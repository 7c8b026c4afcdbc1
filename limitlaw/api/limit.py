"""`ll.limit`: where a probability or a mean goes as n grows, and how we know."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from limitlaw.api.inputs import (
    Parameters,
    Predicates,
    Sentence,
    Sizes,
    as_condition,
    as_question,
    as_sizes,
    vocabulary_with,
)
from limitlaw.api.latex import exactly
from limitlaw.api.model_text import ModelLike, as_model
from limitlaw.api.progress import progress_bar
from limitlaw.api.result import NOT_IN_JSON, Report, Result, logic_notes
from limitlaw.errors import LimitlawError, require_integer
from limitlaw.files.safe_write import Destination
from limitlaw.logic.asymptotics.ladder import RUNGS
from limitlaw.logic.asymptotics.trends import MeanReading, Reading
from limitlaw.logic.asymptotics.verdict import Inquiry, Verdict
from limitlaw.logic.deriving.steps import Step
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Atom
from limitlaw.logic.language.vocabulary import Definition, Vocabulary
from limitlaw.logic.sampling.routes import AUTO, checked_route
from limitlaw.plots.canvas import plotted
from limitlaw.plots.limits import draw_limit
from limitlaw.runtime.randomness import checked_seed
from limitlaw.runtime.runner import checked_jobs
from limitlaw.runtime.stop import INTERRUPT, Stop
from limitlaw.structures.models.arguments import unset_in
from limitlaw.structures.models.model import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BUDGET = 30.0
_SAMPLES = 10_000


@dataclass(frozen=True)
class Cited:
    """What the catalogue says. It is shown beside the result and takes no part in it."""

    limit: str
    source: str | None


@dataclass(frozen=True)
class Limit(Result):
    sentence: str
    model: str
    given: str | None
    parameters: Mapping[str, str]
    seed: int
    #: The budget, in seconds.
    timeout: float | None
    #: proved, conjectured or estimated.
    evidence: str
    #: Text that sympy reads, in the parameters that have no value. None when estimated.
    limit: str | None
    decimal: float | None
    #: What it is asymptotic to, where it was derived and tends to 0 or to infinity.
    leading: str | None
    #: zero, one, between or unclear. None for a term, and for a limit with a threshold.
    trend: str | None
    reason: str
    #: The steps of a proof.
    derivation: tuple[Step, ...]
    #: For a proof by extension axioms: an n from which those used are likely to hold.
    likely_from: int | None
    #: The value at every large n, derived or conjectured.
    formula: str | None
    #: What `counts` and `rows` are for in the sentence's place, if parts of it were decided.
    rest: str | None
    counts: Mapping[int, str]
    rows: tuple[Reading, ...] | tuple[MeanReading, ...]
    cited: Cited | None
    #: "interrupt" after Ctrl-C. Using up the budget is not being stopped.
    stopped: str | None
    notes: tuple[str, ...]
    verdict: Verdict = field(metadata=NOT_IN_JSON, repr=False)

    def report(self) -> Report:
        is_plain = self.decimal is None or self.decimal.is_integer()
        facts = {
            "model": self.model,
            "given": self.given,
            "parameters": ", ".join(f"{k}={v}" for k, v in self.parameters.items()) or None,
            "evidence": self.evidence,
            "limit": self.limit or "not established",
            "decimal": None if is_plain else self.decimal,
            "leading": self.leading,
            "trend": self.trend,
            "formula": self.formula,
            "reason": self.reason,
            "cited": self.cited and f"{self.cited.limit}, not used here. {self.cited.source or ''}",
            "seed": self.seed if self.rows else None,
            "stopped": self.stopped,
        }
        names = (one.name for row in self.rows[:1] for one in fields(row))
        columns = [name for name in names if name not in ("cut_short", "route")]
        if any(row.route for row in self.rows):
            columns.append("route")
        rows = [[getattr(row, column) for column in columns] for row in self.rows]
        steps = () if " ".join(self.derivation) == self.reason else self.derivation
        return Report(self.sentence, facts, columns, rows, self.notes, steps=steps)

    def plot(self, ax: "Axes | None" = None, path: Destination | None = None) -> "Axes":
        """The samples against n, with any derived or conjectured curve and the limit."""
        return plotted(lambda ax: draw_limit(ax, self.verdict, self.sentence, self.model), ax, path)


def limit(
    sentence: Sentence,
    model: ModelLike,
    n: Sizes | None = None,
    *,
    given: Sentence | None = None,
    samples: int | None = None,
    seed: int | None = None,
    route: str = AUTO,
    predicates: Predicates = (),
    parameters: Parameters = None,
    jobs: int | None = None,
    timeout: float | None = BUDGET,
    progress: bool | None = None,
) -> Limit:
    """The limit of a sentence's probability or a term's mean: proved, conjectured, or a trend.

    A parameter of p that has no value stays a symbol. `timeout` is the budget in seconds. With
    `n`, those sizes are sampled `samples` times each in place of the timed ladder, so that a seed
    repeats the result.
    """
    predicates, seed = tuple(predicates), checked_seed(seed)
    sizes = None if n is None else sorted(require_integer("n", size, 1) for size in as_sizes(n))
    if sizes is None and samples is not None:
        raise LimitlawError(
            "The ladder chooses its own numbers of samples; to set one, give n too."
        )
    samples = require_integer("samples", _SAMPLES if samples is None else samples, 1)
    jobs = jobs if jobs is None else checked_jobs(jobs)
    with Stop(timeout, budget=True) as stop, progress_bar(progress) as shown:
        if sizes is None and stop.remaining == float("inf"):
            raise LimitlawError("The ladder has no end of its own. Give a finite timeout, or n.")
        source = growing_model(model, parameters, leave_unset=sizes is None)
        question = as_question(sentence, source.signature, predicates, parameters)
        condition = None
        if given is not None:
            condition = as_condition(given, source.signature, predicates, parameters)
        lacking = [size for size in sizes or () if not source.has_size(size)]
        # If it has none of them, sampling says why.
        sizes = sizes and ([size for size in sizes if size not in lacking] or sizes)
        inquiry = Inquiry(
            source, seed, stop, sizes, samples, jobs, shown, condition, checked_route(route)
        )
        verdict = inquiry.verdict(question)
    proof = verdict.proof
    return Limit(
        sentence=str(question),
        model=str(source),
        given=None if condition is None else str(condition),
        parameters={name: str(value) for name, value in (parameters or {}).items()},
        seed=seed,
        timeout=timeout,
        evidence=verdict.evidence,
        limit=exactly(verdict.limit),
        decimal=verdict.decimal,
        leading=exactly(proof and proof.leading),
        trend=verdict.trend,
        reason=str(verdict.reason),
        derivation=proof.steps if proof else (),
        likely_from=proof.likely_from if proof else None,
        formula=_formula(verdict),
        rest=str(verdict.rest) if verdict.rest else None,
        counts={size: str(value) for size, value in verdict.counts.items()},
        rows=verdict.rows,
        cited=None if condition else _cited(question, source, vocabulary_with(predicates)),
        stopped=INTERRUPT if stop.reason == INTERRUPT else None,
        notes=(
            *_skipped(lacking),
            *_contrast(verdict),
            *([f"It was not derived. {verdict.declined}"] if verdict.declined else []),
            *logic_notes(question, condition),
        ),
        verdict=verdict,
    )


def _formula(verdict: Verdict) -> str | None:
    if verdict.proof is not None and (derivation := verdict.proof.derivation) is not None:
        return exactly(derivation.in_model(derivation.mean).expression)
    return str(verdict.conjecture.form) if verdict.conjecture else None


def growing_model(model: ModelLike, parameters: Parameters, leave_unset: bool = False) -> Model:
    """A model that can be drawn at every large size."""
    source = as_model(model, parameters, trial_size=5, leave_unset=leave_unset)
    if source.largest_size is not None:
        raise LimitlawError(f"{source} ends at the size of its data, so use estimate on it.")
    if not (leave_unset and unset_in(source)):
        source.density(RUNGS[-1])  # refuses the symbol p, and a p that ends up negative
    return source


def _cited(question: Question, model: Model, vocabulary: Vocabulary) -> Cited | None:
    entry = vocabulary.get(question.written.name) if isinstance(question.written, Atom) else None
    if isinstance(entry, Definition) and entry.limit and entry.model:
        return Cited(entry.limit, entry.source) if as_model(entry.model) == model else None
    return None


def _skipped(sizes: list[int]) -> tuple[str, ...]:
    listed = ", ".join(map(str, sizes))
    return (f"The model has no structure at n = {listed}.",) if sizes else ()


def _contrast(verdict: Verdict) -> tuple[str, ...]:
    """The warning that samples beside a proof need when they point the other way."""
    if verdict.proof is None or (value := verdict.decimal) is None:
        return ()
    far = [row for row in verdict.rows if isinstance(row, Reading) and abs(row.share - value) > 0.5]
    if not far:
        return ()
    return (
        f"The limit is {verdict.limit} although sampling at n = {far[-1].n:,} gives "
        f"{far[-1].share:.3g}. The samples take no part in the proof.",
    )
