"""The isomorphism classes of a model's structures, whole or cut down to chosen relations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import TooLarge
from limitlaw.logic.counting.exact import Exact, Masses
from limitlaw.logic.counting.job import CensusJob, Resources
from limitlaw.logic.counting.prefix_pilot import settled_if_it_pays
from limitlaw.logic.counting.reach import asked_of, enumerable, space_within_reach
from limitlaw.logic.language.question import Question
from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.census import Census
from limitlaw.structures.enumeration.spaces import Space
from limitlaw.structures.models.model import Model
from limitlaw.structures.structure import Structure

#: The most tuples, over all the chosen relations, that a canonical form is computed from.
MOST_TUPLES = 1_024
_CASES_BETWEEN_YIELDS = 1 << 20


@dataclass(frozen=True)
class IsomorphismClass:
    #: One of the model's structures in the class.
    structure: Structure
    #: How many labelled structures the class has.
    weight: int
    #: The chance of drawing one of them from the model.
    probability: Exact


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes at one size. Iterating finds their members as it goes."""

    masses: Masses
    job: CensusJob
    #: The classes of whole structures, and their total weight.
    whole: int
    weight: int
    #: When relations are chosen: the cases by heads and form, and by form alone.
    by_heads: Census | None = None
    by_form: Census | None = None

    def __len__(self) -> int:
        return self.whole if self.by_form is None else len(self.by_form)

    def confused(self) -> tuple[Structure, Structure] | None:
        """Two structures that are not isomorphic, though they are when cut down."""
        if self.by_form is None or len(self) == self.whole:
            return None
        row, cursor = np.argmax(self.by_form.cases > 1), self.job.cases.cursor(Stop())
        return cursor.case(self.by_form.first[row]), cursor.case(self.by_form.last[row])

    def members(self, stop: Stop) -> Iterator[IsomorphismClass]:
        cursor = self.job.cases.cursor(stop)
        for index, weights in self._whole(stop) if self.by_form is None else self._cut_down():
            stop.check()
            probability = self.masses.final(self.masses.of(weights))
            yield IsomorphismClass(cursor.case(index), sum(weights.values()), probability)

    def _whole(self, stop: Stop) -> Iterator[tuple[int, dict[int, int]]]:
        worker, left = replace(self.job, numbered=True).start(stop), self.whole
        remaining, length = range(self.job.cases.count), 64
        while left:
            batch, remaining = remaining[:length], remaining[length:]
            census = stop.run(partial(worker, batch))[1]
            left, length = left - census.cases.sum(), min(2 * length, _CASES_BETWEEN_YIELDS)
            # A row is a run of cases that were settled together, all of one weight.
            columns = (census.keys[:, 0], census.first, census.cases, census.weights)
            for heads, first, cases, weight in zip(*map(np.ndarray.tolist, columns), strict=True):
                for index in range(first, first + cases):
                    yield index, {heads: weight // cases}

    def _cut_down(self) -> Iterator[tuple[int, dict[int, int]]]:
        assert self.by_heads is not None and self.by_form is not None
        forms = _as_items(self.by_heads.keys[:, 1:])
        order = np.argsort(forms)
        forms = forms[order]
        for form, index in zip(_as_items(self.by_form.keys), self.by_form.first, strict=True):
            rows = order[np.searchsorted(forms, form) : np.searchsorted(forms, form, "right")]
            heads, weights = self.by_heads.keys[rows, 0], self.by_heads.weights[rows]
            yield int(index), dict(zip(heads.tolist(), weights.tolist(), strict=True))


def _as_items(words: NDArray[np.int64]) -> NDArray[np.void]:
    """Each row as one item that can be sorted; a form on no elements has no words of its own."""
    padded = np.column_stack([words, np.zeros(len(words), np.int64)])
    return np.ascontiguousarray(padded).view(f"V{8 * padded.shape[1]}")[:, 0]


@dataclass(frozen=True)
class ClassPlan:
    """An enumeration that is within reach."""

    model: Model
    space: Space
    given: Question | None
    relations: tuple[Question, ...]

    def carry_out(self, resources: Resources) -> Classes:
        """Raises `Stopped` if cut short. It blocks, so call it through `Stop.run`."""
        masses, stop = Masses(self.model, self.space), resources.stop
        job = CensusJob(self.space.cases(stop, distinct=True), self.given, (), self.relations)
        if self.given is None and not self.relations:
            return Classes(masses, job, job.cases.count, self.space.labelled_count)
        job = settled_if_it_pays(job, stop)
        census = resources.census(job)
        found = Classes(masses, job, int(census.cases.sum()), int(census.weights.sum()))
        if not self.relations:
            return found
        return replace(found, by_heads=census, by_form=census.keyed_by(slice(1, None)))


def plan_classes(
    model: Model, size: int, given: Question | None = None, relations: tuple[Question, ...] = ()
) -> ClassPlan:
    """`relations` are queries. Refuses at once what is past reach."""
    questions = relations if given is None else (given, *relations)
    listed = enumerable(model, questions)
    questions = tuple(asked_of(question, listed) for question in questions)
    space = space_within_reach(listed, size, questions, distinct=True, forms=bool(relations))
    if (tuples := sum(size ** len(query.variables) for query in relations)) > MOST_TUPLES:
        raise TooLarge(
            f"The chosen relations have {tuples:,} tuples at n = {size}, and the limit is "
            f"{MOST_TUPLES:,}. Choose fewer, or a smaller n."
        )
    if given is None:
        return ClassPlan(listed, space, None, questions)
    return ClassPlan(listed, space, questions[0], questions[1:])
