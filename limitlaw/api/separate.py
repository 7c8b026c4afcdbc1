"""The least quantifier rank that tells two structures apart, with a sentence that does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from limitlaw.api.inputs import Predicates, as_names, vocabulary_with
from limitlaw.api.on_data import Data, caveats_of, file_of
from limitlaw.api.read import as_structure
from limitlaw.api.result import Report, Result, data_summary
from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.files.reading import Reading
from limitlaw.logic.games.atoms import variable
from limitlaw.logic.games.play import Game, require_playable
from limitlaw.logic.games.sentence import separating_sentence
from limitlaw.logic.language.checker import check
from limitlaw.logic.language.syntax import Atom, Compare, Entry
from limitlaw.logic.language.vocabulary import Predicate, Vocabulary
from limitlaw.logic.semantics.reduct import reduct
from limitlaw.runtime.ending import until_stopped
from limitlaw.runtime.stop import Stop
from limitlaw.structures.isomorphism import are_isomorphic
from limitlaw.structures.layouts import Table
from limitlaw.structures.signature import POSITION, Signature, Sort, Symbol
from limitlaw.structures.structure import Structure


@dataclass(frozen=True)
class Separation(Result):
    """`rank` and `sentence` are None if the structures are isomorphic, or if it was stopped."""

    files: tuple[str | None, ...]
    data: tuple[str, ...]
    #: The symbols that the sentence may use.
    using: tuple[str, ...]
    rank: int | None = None
    #: True in the first structure and false in the second.
    sentence: str | None = None
    isomorphic: bool | None = None
    #: The structures are known to satisfy the same sentences up to this rank.
    agree_to_rank: int | None = 0
    caveats: tuple[str, ...] = ()
    evidence: str = "exact"
    stopped: str | None = None

    def report(self) -> Report:
        described = zip("AB", self.files, self.data, strict=True)
        facts = {
            **{side: f"{file}: {data}" if file else data for side, file, data in described},
            "using": ", ".join(self.using),
            "evidence": self.evidence,
            "rank": self.rank,
            "sentence": self.sentence,
            "stopped": self.stopped,
        }
        if self.isomorphic:
            note = "They are isomorphic in these symbols: no sentence in them tells A from B."
        else:
            note = f"A and B satisfy the same sentences up to rank {self.agree_to_rank}."
        if self.sentence:
            note = f"The sentence is true in A and false in B, by the plain evaluator. {note}"
        known = {name: value for name, value in facts.items() if value is not None}
        return Report("Ehrenfeucht-Fraïssé game", known, notes=[note, *self.caveats])


def separate(
    first: Data,
    second: Data,
    *,
    using: str | Iterable[str] | None = None,
    predicates: Predicates = (),
    timeout: float | None = None,
    **reading: Any,
) -> Separation:
    """A sentence of the least quantifier rank that is true in `first` and false in `second`.

    It has plain quantifiers, and as atoms equality, relations and comparisons of ordered terms.
    `using` chooses those relations and terms; a defined relation then counts as an atom.
    """
    with Stop(timeout) as stop:
        pair = [as_structure(data, Reading.of(reading)) for data in (first, second)]
        require_playable(*pair)
        names = _shared_symbols(*pair) if using is None else as_names(using)
        vocabulary = vocabulary_with(predicates)
        files = file_of(first), file_of(second)
        result = Separation(files, tuple(map(data_summary, pair)), names)
        with until_stopped(stop) as ending:
            cut = stop.run(lambda: [_cut_down(each, names, vocabulary, stop) for each in pair])
            caveats = (
                f"{side}: {c}" for side, (_, own) in zip("AB", cut, strict=True) for c in own
            )
            result = replace(result, caveats=tuple(caveats))
            one, other = (structure for structure, _ in cut)
            game = Game(one, other, stop)
            for rank in count(1):
                # The first two rounds cost less than a test of isomorphism.
                if rank == 3:
                    if are_isomorphic(one, other, stop):
                        return replace(result, isomorphic=True, agree_to_rank=None)
                    result = replace(result, isomorphic=False)
                try:
                    if not game.survives(game.first, (), (), rank):
                        break
                except TooLarge as error:
                    known = f"The structures agree up to rank {rank - 1}."
                    raise TooLarge(f"{error} {known}") from None
                result = replace(result, agree_to_rank=rank)
            result = replace(result, rank=rank, isomorphic=False)
            result = replace(result, sentence=separating_sentence(game, rank, one, other))
    return replace(result, stopped=ending.reason)


def _shared_symbols(one: Structure, other: Structure) -> tuple[str, ...]:
    own, theirs = map(_own_symbols, (one, other))
    if set(own) != set(theirs):
        raise LimitlawError(
            f"One structure has {', '.join(own)} and the other {', '.join(theirs)}. "
            "They need the same symbols; choose some that both have with --using."
        )
    return own


def _own_symbols(structure: Structure) -> tuple[str, ...]:
    """Those of its kind and its order, without the columns of its table."""
    signature = structure.signature
    return tuple(s.name for s in signature.symbols if s in signature.own or s == POSITION)


def _cut_down(
    structure: Structure, names: Sequence[str], vocabulary: Vocabulary, stop: Stop
) -> tuple[Structure, tuple[str, ...]]:
    """The structure with only these relations and terms, and the caveats of those computed."""
    tables: dict[Symbol, Table] = {}
    caveats: tuple[str, ...] = ()
    for name in names:
        if name in structure.signature:
            source, symbol = structure, structure.signature[name]
            if symbol.defect or symbol.sort is Sort.TEXT:
                text = f"{name} is text, and the game takes relations and ordered terms."
                raise LimitlawError(symbol.defect or text)
        elif isinstance(predicate := vocabulary.get(name), Predicate):
            variables = tuple(map(variable, range(predicate.arity)))
            entry, is_term = Entry(name, variables), predicate.scale_of is not None
            use = Compare("=", entry, entry) if is_term else Atom(name, variables)
            question = check(use, structure.signature, vocabulary, allow_free=True)
            source = question.prepared(structure, stop)
            caveats += caveats_of(question, structure, stop)
        else:
            source = reduct(structure, [name], vocabulary, stop)
        tables[source.signature[name]] = source.tables[name]
    return Structure(Signature("relations", ()), structure.size, {}).extended(tables), caveats
