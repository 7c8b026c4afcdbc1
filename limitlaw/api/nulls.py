"""`check --against`: how the data's answer stands among those of a random model."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from limitlaw.api.inputs import Parameters, as_question
from limitlaw.api.model_text import ModelLike, as_model
from limitlaw.api.progress import progress_bar
from limitlaw.api.result import NOT_IN_JSON, shown
from limitlaw.api.where import where_model
from limitlaw.errors import LimitlawError
from limitlaw.logic.language.diagnostics import SentenceError
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Compare, Entry, Node, subnodes
from limitlaw.logic.language.vocabulary import Definition, Predicate
from limitlaw.logic.sampling import tally
from limitlaw.logic.sampling.intervals import clopper_pearson
from limitlaw.logic.sampling.significance import p_value, tail_counts
from limitlaw.logic.semantics.arithmetic import Undefined
from limitlaw.plots.curves import binned
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.model import Model
from limitlaw.structures.models.resampling import Resampling, Shuffle
from limitlaw.structures.models.rips import Rips
from limitlaw.structures.points.metrics import metric_named
from limitlaw.structures.structure import Structure

_BAR, _BINS = 40, 16


@dataclass(frozen=True)
class Null:
    """The model's answers, and how many of them are as extreme as the data's."""

    model: str
    n: int
    seed: int
    samples: int
    #: None for a sentence.
    tail: str | None
    #: The samples with the same verdict, or in the tail; for a two-sided test, the smaller tail.
    extreme: int
    #: Their share, with its 95% Clopper-Pearson interval.
    probability: float | None
    low: float
    high: float
    #: For a term: its mean, and each value with the times that it came, in ascending order.
    mean: float | None
    values: tuple[tuple[float, int], ...]
    observed: bool | float = field(metadata=NOT_IN_JSON)

    @property
    def name(self) -> str:
        """The model without the digest of its data."""
        return re.sub(r"\(digest=\w+\)|, digest=\w+", "", self.model)

    @property
    def p_value(self) -> float | None:
        return p_value(self.extreme, self.samples, self.tail) if self.samples else None

    def facts(self) -> dict[str, object]:
        facts: dict[str, object] = {"against": f"{self.name} at n = {self.n:,}", "seed": self.seed}
        if self.p_value is None:
            return {**facts, "samples": 0}
        kind = "same verdict" if self.tail is None else "as extreme"
        interval = f"{self.probability:.4g}, 95% interval {self.low:.3g} to {self.high:.3g}"
        tail = {None: "", "two-sided": " (two-sided)"}.get(self.tail, f" ({self.tail} tail)")
        return {
            **facts,
            "null mean": self.mean,
            kind: f"{self.extreme:,} of {self.samples:,} samples ({interval})",
            "p-value": f"{self.p_value:.4g}{tail}",
        }

    def histogram_table(self) -> tuple[tuple[str, ...], list[tuple[str, int, str]]]:
        """The columns and rows of a term's histogram, drawn in text."""
        if self.tail is None or not self.samples:
            return (), []
        bins = _bins(dict(self.values))
        tallest = max(times for _, times in bins)
        rows = [(name, times, "#" * math.ceil(_BAR * times / tallest)) for name, times in bins]
        return ("value", "samples", "histogram"), rows


def _bins(times: Mapping[float, int]) -> list[tuple[str, int]]:
    """The samples in each of some equal ranges. Infinite values stand by themselves."""
    rows = [(shown(value), count) for value, count in times.items()]
    finite = {value: count for value, count in times.items() if math.isfinite(value)}
    if len(finite) <= _BINS:
        return rows
    counts, edges = binned(finite, _BINS)
    whole = all(value.is_integer() for value in finite)
    ranges = (
        f"{math.ceil(low)} to {math.ceil(high) - 1}" if whole else f"{low:.4g} to {high:.4g}"
        for low, high in pairwise(edges)
    )
    middle = zip(ranges, map(int, counts), strict=True)
    return [*rows[: -math.inf in times], *middle, *rows[len(rows) - (math.inf in times) :]]


def _uses_values(question: Question) -> bool:
    """Whether some entry of a table is used otherwise than by comparing it with another."""
    parts = list(subnodes(question.body))
    compared = sum(
        isinstance(part, Compare) and all(isinstance(side, Entry) for side in part.children)
        for part in parts
    )
    return sum(isinstance(part, Entry) for part in parts) > 2 * compared


@dataclass(frozen=True)
class Hypothesis:
    """A model at a size, with the question as the model is asked it."""

    model: Model
    size: int
    question: Question
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Against:
    """The options of a comparison with a model."""

    model: ModelLike
    size: int | None
    tail: str | None
    samples: int
    seed: int
    jobs: int | None
    progress: bool | None
    predicates: tuple[Definition | Predicate, ...]
    parameters: Parameters
    #: The dimension of homology, where the user chose one from a file.
    dim: int | None

    def hypothesis(
        self, question: Question, where: Node | None, whole: Structure, kept: Structure
    ) -> Hypothesis:
        """What the data is compared with. `kept` is what `where` left of `whole`."""
        if self.tail is not None and not question.is_numeric:
            raise LimitlawError("--tail is for a numeric term; a sentence has only two verdicts.")
        # A subsample asks whether the kept elements are special, so it draws from them all.
        subsample = isinstance(self.model, str) and re.match(r"\s*subsample", self.model, re.I)
        source = whole if subsample else kept
        model = self._model_like(source, whole.size)
        size, notes, asked = kept.size, [], [self._asked_of(model, question.written)]
        synthetic = not isinstance(model, Resampling)
        if isinstance(model, Resampling) and model.data is source:
            if subsample and size == whole.size and self.size is None:
                notes.append("Every subsample is the whole data. Choose a part with --where.")
        elif where is not None:
            try:
                model = where_model(model, where, self.predicates, self.parameters)
            except SentenceError:
                if isinstance(model, Rips):
                    raise
                notes.append("The model lacks what --where asks: it stands for the kept part.")
            else:
                size, asked = whole.size, [*asked, model.condition]
        if synthetic and any(map(_uses_values, asked)):
            notes.append("This uses values: it is fair only if the model is on the data's scale.")
        size = size if self.size is None else self.size
        if isinstance(model, Resampling):
            model.require_fit(size)
        return Hypothesis(model, size, asked[0], tuple(notes))

    def _model_like(self, data: Structure, size: int) -> Model:
        trial_size = size if self.size is None else self.size
        model = as_model(
            self.model,
            self.parameters,
            trial_size=trial_size,
            data=data,
            matched=self._traits(data),
        )
        if model.signature.kind != data.kind:
            raise LimitlawError(
                f"The data's kind is {data.kind} and the model's is {model.signature.kind}, so "
                "they cannot be compared. Choose a model of the data's kind."
            )
        if isinstance(model, Rips) and self.size is None:
            raise LimitlawError(
                "The n of rips counts points, and a barcode does not say how many there were. "
                "Give the number with -n."
            )
        return model

    def _traits(self, data: Structure) -> dict[str, object]:
        """What a model takes from the data unless its text says otherwise."""
        if data.coordinates is not None and data.metric is not None:
            return {"dim": data.coordinates.shape[1], "metric": metric_named(data.metric)}
        if data.signature.has_distances:
            return {"dim": None}
        return {} if self.dim is None else {"dim": self.dim}

    def _asked_of(self, model: Model, tree: Node) -> Question:
        # A shuffle alone keeps the elements that labels name.
        about = model.data if isinstance(model, Shuffle) else model.signature
        try:
            return as_question(tree, about, self.predicates, self.parameters)
        except SentenceError as error:
            raise LimitlawError(f"The model cannot be asked this. {error}") from None

    def null(
        self, hypothesis: Hypothesis, observed: bool | float, error_bound: float, stop: Stop
    ) -> Null:
        """Sample the model, and place `observed`, known to within `error_bound`, among them."""
        question, model, size = hypothesis.question, hypothesis.model, hypothesis.size
        try:
            with progress_bar(self.progress) as progress:
                drawn = tally(
                    question,
                    model,
                    size,
                    samples=self.samples,
                    seed=self.seed,
                    stop=stop,
                    jobs=self.jobs,
                    progress=progress,
                )
        except Undefined as error:
            raise Undefined(f"In a sample of the model, {error}") from None
        samples, tail, mean = drawn.samples, None, None
        if question.is_numeric:
            tail, values = self.tail or "upper", dict(sorted(drawn.values.items()))
            upper, lower = tail_counts(observed, error_bound, values)
            extreme = {"upper": upper, "lower": lower}.get(tail, min(upper, lower))
            mean = sum(v * (times / samples) for v, times in values.items()) if samples else None
        else:
            values = {False: samples - drawn.successes, True: drawn.successes}
            extreme = values[observed]
        low, high = clopper_pearson(extreme, samples)
        return Null(
            model=str(model),
            n=size,
            seed=self.seed,
            samples=samples,
            tail=tail,
            extreme=extreme,
            probability=extreme / samples if samples else None,
            low=low,
            high=high,
            mean=mean,
            values=tuple(sorted(values.items())),
            observed=observed,
        )
