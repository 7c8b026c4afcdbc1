"""The result of `estimate`: its rows, the fitted rates, and how it reads."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from limitlaw.api.estimate.plot import Picture, drawing_of
from limitlaw.api.estimate.rows import MOST_HISTOGRAMS, MeanRow, Rate, Row, row_name, row_of
from limitlaw.api.result import Report, Result, shown
from limitlaw.errors import LimitlawError
from limitlaw.files.checkpoint import Checkpoint
from limitlaw.files.saving import Destination
from limitlaw.logic.language.syntax import Size, subnodes
from limitlaw.logic.sampling.intervals import FEW, clopper_pearson
from limitlaw.logic.sampling.rates import fit_power_law
from limitlaw.logic.semantics.chance import numeric_term, value_at
from limitlaw.plots.canvas import plotted
from limitlaw.plots.curves import binned

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINES, _BAR = 10, 40


@dataclass(frozen=True)
class Estimate(Result):
    sentence: str
    model: str
    given: str | None
    where: str | None
    n: tuple[int, ...]
    #: The values of each parameter.
    parameters: Mapping[str, tuple[float | str, ...]]
    #: As asked for. Each row says how many it has.
    samples: int
    seed: int
    sampler_version: int
    confidence: float
    rows: tuple[Row, ...]
    towards: float | None
    rates: tuple[Rate, ...]
    notes: tuple[str, ...]
    stopped: str | None
    engine: str | None = None
    plan: str | None = None
    evidence: str = "sampled"

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.rows[0], MeanRow)

    def report(self) -> Report:
        intervals = "intervals for the mean" if self.is_numeric else "Clopper-Pearson intervals"
        facts = {
            "model": self.model,
            "where": self.where,
            "given": self.given,
            "seed": self.seed,
            "evidence": f"sampled, with {100 * self.confidence:.10g}% {intervals}",
        }
        counts = ["samples"] if self.given is None else ["drawn", "samples"]
        answer = ["mean"] if self.is_numeric else ["successes", "probability"]
        keys = [*counts, *answer, "low", "high", *["variance"] * self.is_numeric]
        names = [f"{name} (set)" if name in keys else name for name in self.parameters]
        rows = [
            [row.n, *map(row.parameters.get, self.parameters), *(getattr(row, key) for key in keys)]
            for row in self.rows
        ]
        stated = {name: value for name, value in facts.items() if value is not None}
        return Report(self.sentence, stated, ["n", *names, *keys], rows, self.notes)

    def __str__(self) -> str:
        rows = self.rows if len(self.rows) <= MOST_HISTOGRAMS else ()
        spread = [row for row in rows if isinstance(row, MeanRow) and len(row.distribution) > 1]
        plan = ["\n".join(map(shown, self.plan.splitlines()))] if self.plan else []
        return "\n\n".join([super().__str__(), *map(_histogram_text, spread), *plan])

    def plot(
        self, ax: "Axes | None" = None, path: Destination | None = None, *, kind: str | None = None
    ) -> "Axes":
        """Draw the estimates with their intervals.

        `kind` is "size" (against n), "sweep" (against a parameter), "histogram" (of a term's
        values) or "rate" (the distance to `towards`). By default it follows what was asked.
        """
        swept = [name for name, values in self.parameters.items() if len(values) > 1]
        fixed = {name: values[0] for name, values in self.parameters.items() if name not in swept}
        conditions = [self.where and f"where {self.where}", self.given and f"given {self.given}"]
        setting = ", ".join(filter(None, [self.model, row_name(None, fixed), *conditions]))
        picture = Picture(
            self.sentence, setting, self.rows, swept, self.confidence, self.towards, self.rates
        )
        return plotted(drawing_of(picture, kind), ax, path)


def as_limit(
    towards: float | str | None, sizes: Sequence[int], is_probability: bool
) -> float | None:
    if towards is None:
        return None
    limit = math.nan
    with suppress(LimitlawError):
        if Size() not in subnodes(term := numeric_term(str(towards))):
            limit = value_at(term, 0)
    if not math.isfinite(limit):
        raise LimitlawError(
            f"--towards is {towards}; it must be a finite number, such as 3/4, 0.3679 or log(2)."
        )
    if is_probability and not 0 <= limit <= 1:
        raise LimitlawError(f"--towards is {towards}; a probability's limit is from 0 to 1.")
    if len(set(sizes) - {0}) < 2:
        raise LimitlawError("A rate needs two sizes or more, as in -n 10,20,40,80.")
    return limit


def estimate_of(
    state: Checkpoint, confidence: float, towards: float | None, stopped: str | None
) -> Estimate:
    rows = tuple(row_of(record, state.numeric, confidence) for record in state.rows)
    rates = () if towards is None else tuple(_rates(rows, towards, confidence))
    notes = (
        *state.notes,
        *_route_notes(rows),
        *_mean_notes(rows, confidence),
        *(_rate_note(rate, towards) for rate in rates),
        *_progress_notes(state, stopped),
    )
    return Estimate(
        sentence=state.sentence,
        model=state.model,
        given=state.given,
        where=state.where,
        n=tuple(dict.fromkeys(row.n for row in rows)),
        parameters={
            name: tuple(dict.fromkeys(row.parameters[name] for row in rows))
            for name in rows[0].parameters
        },
        samples=max(record.wanted for record in state.rows),
        seed=state.seed,
        sampler_version=state.sampler_version,
        confidence=confidence,
        rows=rows,
        towards=towards,
        rates=rates,
        notes=notes,
        stopped=stopped,
    )


def _rates(rows: Sequence[Row], limit: float, confidence: float) -> Iterator[Rate]:
    groups: dict[frozenset[tuple[str, float | str]], list[Row]] = {}
    for row in rows:
        groups.setdefault(frozenset(row.parameters.items()), []).append(row)
    for group in groups.values():
        estimates = [
            (row.n, row.value, row.low, row.high)
            for row in group
            if row.value is not None and row.low is not None and row.high is not None
        ]
        yield Rate(group[0].parameters, fit_power_law(estimates, limit, confidence))


def _rate_note(rate: Rate, limit: float | None) -> str:
    opening = f"Distance to {shown(limit)}" + (
        f" at {row_name(None, rate.parameters)}" if rate.parameters else ""
    )
    if (fit := rate.fit) is None:
        return f"{opening}: no rate, as fewer than two intervals exclude it. Take more samples."
    return (
        f"{opening}: about {fit.coefficient:.3g} n^{fit.exponent:.2f} (exponent from {fit.low:.2f} "
        f"to {fit.high:.2f}), fitted on n = {_listed(fit.sizes)}. A fit is not a proof."
    )


def _listed(items: Sequence[object], between: str = ", ") -> str:
    texts = list(dict.fromkeys(map(str, items)))
    return between.join(texts if len(texts) <= 8 else [*texts[:3], "...", texts[-1]])


def _route_notes(rows: Sequence[Row]) -> Iterator[str]:
    for route in dict.fromkeys(row.route for row in rows if row.route is not None):
        sizes = _listed([row.n for row in rows if row.route == route])
        yield f"Sampled by the shortcut '{route}' at n = {sizes}."


def _mean_notes(rows: Sequence[Row], confidence: float) -> Iterator[str]:
    sampled = [row for row in rows if isinstance(row, MeanRow) and row.samples]
    if equal := [row for row in sampled if len(row.distribution) == 1]:
        chance = clopper_pearson(0, min(row.samples for row in equal), confidence)[1]
        yield (
            f"Every sample gave one value at {_names(equal)}. Others may have probability up to "
            f"{chance:.2g}, and the interval allows for any that the term could take."
        )
    if rough := [r for r in sampled if 0 < r.samples - max(t for _, t in r.distribution) < FEW]:
        yield (
            f"Fewer than {FEW} samples differ from the commonest value at {_names(rough)}, "
            "so the interval is rough. Take more samples."
        )


def _names(rows: Sequence[Row]) -> str:
    return _listed([row_name(row.n, row.parameters) for row in rows], "; ")


def _progress_notes(state: Checkpoint, stopped: str | None) -> Iterator[str]:
    if short := sum(row.samples < row.wanted for row in state.rows):
        cause = f"Stopped by {stopped}" if stopped in ("timeout", "interrupt") else "Unfinished"
        yield (
            f"{cause}: {short:,} of {len(state.rows):,} rows lack samples. "
            "Each has its first samples in order, with none skipped."
        )
    if any(row.samples > row.wanted for row in state.rows):
        yield "The file held more samples than were asked for, and all of them are used."


def _histogram_text(row: MeanRow) -> str:
    counts, edges = binned(dict(row.distribution), _LINES)
    values = [value for value, _ in row.distribution]
    labels = []
    for low, high in pairwise(edges):
        inside = [f"{value:.6g}" for value in values if low <= value < high]
        labels.append(" to ".join(dict.fromkeys(inside[:1] + inside[-1:])))
    width, digits = max(map(len, labels)), len(f"{counts.max():.0f}")
    lines = (
        f"  {label:>{width}}  {count:{digits}.0f} {'#' * round(_BAR * count / counts.max())}"
        for label, count in zip(labels, counts, strict=True)
    )
    return "\n".join([f"Values at {row_name(row.n, row.parameters)}:", *map(str.rstrip, lines)])
