"""`verify`: whether a sentence holds in every structure of a size."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import TYPE_CHECKING

from limitlaw.api.inputs import (
    Parameters,
    Predicates,
    Sentence,
    Sizes,
    as_condition,
    as_sizes,
    vocabulary_with,
)
from limitlaw.api.model_text import ModelLike, as_model
from limitlaw.api.progress import progress_bar
from limitlaw.api.result import NOT_IN_JSON, Report, Result, logic_notes, shown
from limitlaw.errors import LimitlawError, Stopped
from limitlaw.files.saving import Destination, require_writable, write_text
from limitlaw.logic.language.question import Question
from limitlaw.logic.semantics.witness import witness
from limitlaw.logic.solving.classes import class_of
from limitlaw.logic.solving.free_relations import parse_free, with_free
from limitlaw.logic.solving.verification import Problem, any_member, negated
from limitlaw.plots.canvas import literal, plotted
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import empty_table
from limitlaw.structures.signature import Sort, Symbol, applied
from limitlaw.structures.structure import Structure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VALID, REFUTED, UNKNOWN = "valid", "refuted", "unknown"
_LONGEST_DESCRIPTION = 600
_SPECIMEN_SIZE = 4


@dataclass(frozen=True)
class Verdict:
    n: int
    #: The class of structures that the verdict is about.
    covers: str
    verdict: str
    counterexample: Structure | None = None
    #: The elements of the counterexample at which the sentence fails.
    witness: dict[str, str] | None = None
    #: Why the verdict is unknown.
    reason: str | None = None


@dataclass(frozen=True)
class Verification(Result):
    sentence: str
    model: str
    given: str | None
    ties: bool
    free: dict[str, int]
    parameters: dict[str, str]
    rows: tuple[Verdict, ...]
    #: None if every verdict is unknown.
    evidence: str | None
    stopped: str | None
    notes: tuple[str, ...] = field(metadata=NOT_IN_JSON)

    def __bool__(self) -> bool:
        """Whether every verdict is valid. An open question is neither true nor false."""
        verdicts = {row.verdict for row in self.rows}
        if UNKNOWN in verdicts and REFUTED not in verdicts:
            raise LimitlawError("The verdict is unknown, so it is neither true nor false.")
        return verdicts == {VALID}

    @property
    def cut_short(self) -> str | None:
        return self.stopped or next((row.reason for row in self.rows if row.reason), None)

    @property
    def counterexample(self) -> Structure | None:
        """That of the first size that has one."""
        return next((row.counterexample for row in self.rows if row.verdict == REFUTED), None)

    def plot(self, ax: "Axes | None" = None, path: Destination | None = None) -> "Axes":
        """Draw the first counterexample."""
        from limitlaw.plots.structures import draw_structure

        if (structure := self.counterexample) is None:
            raise LimitlawError("There is no counterexample to draw.")

        def draw(axes: "Axes") -> None:
            draw_structure(structure, axes)
            chosen = (s for s in structure.signature.symbols if s.name in self.free)
            lines = (literal(_relation(structure, symbol), 60) for symbol in chosen)
            axes.set_title("\n".join([f"A counterexample at n = {structure.size}", *lines]))

        return plotted(draw, ax, path)

    def report(self) -> Report:
        classes = dict.fromkeys(row.covers for row in self.rows)
        facts = {
            "model": self.model,
            "set": ", ".join(f"{name} = {value}" for name, value in self.parameters.items()),
            "given": self.given,
            "covers": next(iter(classes)) if len(classes) == 1 else None,
            "free": ", ".join(f"every {applied(*relation)}" for relation in self.free.items()),
            "evidence": self.evidence or "none",
        }
        cells = [
            {
                "n": row.n,
                "verdict": row.verdict,
                "covers": row.covers if len(classes) > 1 else None,
                "stopped by": row.reason,
                "fails at": ", ".join(f"{x} = {at}" for x, at in (row.witness or {}).items())
                or None,
                "counterexample": None
                if row.counterexample is None
                else described(row.counterexample),
            }
            for row in self.rows
        ]
        columns = [name for name in cells[0] if any(row[name] is not None for row in cells)]
        rows = [[row[name] for name in columns] for row in cells]
        return Report(
            self.sentence, {k: v for k, v in facts.items() if v}, columns, rows, self.notes
        )


def verify(
    sentence: Sentence,
    model: ModelLike,
    n: Sizes,
    *,
    given: Sentence | None = None,
    ties: bool = False,
    free: Iterable[str] | str = (),
    smt2: Destination | None = None,
    predicates: Predicates = (),
    parameters: Parameters = None,
    timeout: float | None = None,
    progress: bool | None = None,
) -> Verification:
    """Prove with z3 that a sentence holds in every structure of each size, or refute it.

    The structures are those that the model can produce and that satisfy `given`; `ties` adds
    those with equal entries. `free` lists unknown relations, such as "P=1", and every choice of
    them is covered. `smt2` is a file for the problem, which is unsatisfiable if valid.
    """
    sizes, predicates = as_sizes(n), tuple(predicates)
    unknowns = parse_free(free, vocabulary_with(predicates))
    source = as_model(model, parameters, trial_size=min(sizes))
    signature = with_free(source.signature, unknowns)
    question = as_condition(sentence, signature, predicates, parameters)
    assumed = None if given is None else as_condition(given, signature, predicates, parameters)
    if smt2 is not None:
        require_writable(smt2)
        if len(sizes) > 1:
            raise LimitlawError("An SMT-LIB file holds one problem. Give one size with --smt2.")
    rows: dict[int, Verdict] = {}
    with Stop(timeout) as stop, progress_bar(progress) as advance:
        # A size that is too large is refused before any is tried.
        pending = [
            Problem(negated(question), source, size, stop, given=assumed, ties=ties)
            for size in sorted(sizes, reverse=True)
        ]
        while pending:
            advance("Verifying", len(rows), len(sizes))
            row = _verdict(question, pending.pop(), smt2, stop)
            rows[row.n] = row
    verdicts = {row.verdict for row in rows.values()}
    return Verification(
        str(question),
        str(source),
        None if assumed is None else str(assumed),
        ties,
        {symbol.name: symbol.arity for symbol in unknowns},
        {name: str(value) for name, value in (parameters or {}).items()},
        tuple(rows[size] for size in sizes),
        None if verdicts == {UNKNOWN} else "proved",
        stop.reason if UNKNOWN in verdicts else None,
        (*logic_notes(question, assumed), *_definition_notes(question, assumed)),
    )


def specimen(
    model: ModelLike, n: Sizes, free: Iterable[str] | str, parameters: Parameters
) -> Structure:
    """A small structure with the kind and symbols that a counterexample would have."""
    sizes, unknowns = as_sizes(n), parse_free(free)
    source = as_model(model, parameters, trial_size=min(sizes))
    with_free(source.signature, unknowns)
    size = min(max(sizes), _SPECIMEN_SIZE)
    member = any_member(class_of(source, max(sizes)), size, Stop())
    return member.extended({symbol: empty_table(symbol, size) for symbol in unknowns})


def _definition_notes(*questions: Question | None) -> list[str]:
    names = dict.fromkeys(p.name for q in questions if q is not None for p in q.predicates)
    return [f"A proof takes {name} to be what its definition says." for name in names]


def _verdict(question: Question, problem: Problem, smt2: Destination | None, stop: Stop) -> Verdict:
    size, covers = problem.within.size, problem.within.description

    def search() -> Structure | None:
        stop.check()
        grounded = problem.grounded()
        if smt2 is not None:
            about = [
                f"Sentence: {question}",
                *(f"Given: {given}" for given in problem.questions[:-1]),
                f"n = {size}, {covers}, with symmetries broken.",
                "unsat means that the sentence is valid.",
            ]
            write_text(smt2, "".join(f"; {shown(line)}\n" for line in about) + grounded.smt2(stop))
        return grounded.run(stop)

    try:
        found = stop.run(search)
    except Stopped as stopped:
        return Verdict(size, covers, UNKNOWN, reason=str(stopped))
    if found is None:
        return Verdict(size, covers, VALID)
    elements = {}
    with suppress(Stopped):
        elements = stop.run(lambda: witness(question, False, found, stop, "plain"))
    return Verdict(size, covers, REFUTED, found, {x: str(at) for x, at in elements.items()})


def described(structure: Structure) -> str:
    """A small structure in one line."""
    if structure.size == 0:
        return "no elements"
    parts = [
        _relation(structure, s) for s in structure.signature.symbols if s.sort is Sort.RELATION
    ]
    if structure.kind == "barcode":
        bars = structure.to_numpy().tolist()
        parts.insert(0, ", ".join(f"{x}: [{a}, {b})" for x, (a, b) in enumerate(bars)))
    elif structure.kind == "distances":
        parts.insert(0, _distances(structure))
    text = "; ".join(parts)
    return text if len(text) <= _LONGEST_DESCRIPTION else "too long to show; use --save or --json"


def _relation(structure: Structure, symbol: Symbol) -> str:
    rows = structure.tables[symbol.name].tuples().tolist()  # type: ignore[union-attr]
    joint = "-" if symbol.symmetric else ">" if symbol.arity == 2 else ":"
    listed = (joint.join(map(str, row)) for row in rows if not symbol.symmetric or row[0] < row[1])
    return f"{symbol.name} = {{{', '.join(listed)}}}"


def _distances(structure: Structure) -> str:
    d = structure["d"].tolist()
    edges = sorted((d[x][y], f"{x}-{y}") for x, y in combinations(range(structure.size), 2))
    if not edges:
        return "one element"
    if structure.signature["d"].sort is Sort.VALUE:
        return ", ".join(f"{edge}: {length!r}" for length, edge in edges)
    links = (f" {'=' if a == b else '<'} {edge}" for (a, _), (b, edge) in pairwise(edges))
    return "0 = " * (edges[0][0] == 0) + edges[0][1] + "".join(links)
