"""One limit in the parameters that have no value, from a proof for each region of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, groupby
from typing import Any

import sympy

from limitlaw.logic.asymptotics.claims import Proof
from limitlaw.logic.deriving.regions import Region
from limitlaw.logic.deriving.steps import Step


@dataclass(frozen=True)
class _Piece:
    #: For each parameter, an interval or a point.
    sets: dict[Any, Any]
    #: None where nothing was proved.
    value: Any

    def condition(self, whole: dict[Any, Any]) -> Any:
        """Without the ends at which the model itself ends."""
        bounds = []
        for symbol, values in self.sets.items():
            if isinstance(values, sympy.FiniteSet):
                bounds.append(sympy.Eq(symbol, values.inf))
                continue
            if (values.inf, values.left_open) != (whole[symbol].inf, whole[symbol].left_open):
                bounds.append(symbol > values.inf if values.left_open else symbol >= values.inf)
            if (values.sup, values.right_open) != (whole[symbol].sup, whole[symbol].right_open):
                bounds.append(symbol < values.sup if values.right_open else symbol <= values.sup)
        return sympy.And(*bounds)


def joined_proof(proofs: Sequence[tuple[Region, Proof | None]]) -> Proof | None:
    """A limit that has no value in the regions without a proof. None if that is nearly all."""
    pieces = [_Piece(_sets_of(region), proof and proof.value) for region, proof in proofs]
    open_ones = [
        proof
        for region, proof in proofs
        if proof is not None and all(low != high for low, high in region.ranges.values())
    ]
    if not open_ones:
        return None
    whole = {s: sympy.Union(*(piece.sets[s] for piece in pieces)) for s in pieces[0].sets}
    whole = {
        s: sympy.Interval(v.inf, v.sup, v.inf not in v, v.sup not in v) for s, v in whole.items()
    }
    merged = _merged(pieces)
    known = [(piece.value, piece.condition(whole)) for piece in merged if piece.value is not None]
    value = sympy.Piecewise(*known)
    exists = sympy.And(
        *(values.as_relational(s) for s, values in whole.items() if values != sympy.S.Reals)
    )
    reason = [] if exists == sympy.true else [f"The model exists for {_plain(exists)}."]
    reason += dict.fromkeys(proof.reason for proof in open_ones)
    if len(merged) > 1:
        # Beside a region without a proof, the limit need not change.
        proved = (piece.sets.items() for piece in merged if piece.value is not None)
        edges = Counter((s, end) for sets in proved for s, v in sets for end in v.boundary)
        inner = sorted(
            f"{s} = {end}"
            for (s, end), sides in edges.items()
            if sides > 1 and end not in whole[s].boundary
        )
        reason.insert(0, f"The threshold is at {' and '.join(inner)}." if inner else "")
    for piece in merged:
        if piece.value is None:
            reason.append(f"Nothing is proved where {_plain(piece.condition(whole))}.")
    steps: list[Step] = []
    alike = groupby(zip(pieces, proofs, strict=True), lambda one: one[1][1] and one[1][1].steps)
    for shared, members in alike:
        if shared:
            together = _merged([replace(piece, value=sympy.S.Zero) for piece, _ in members])
            where = sympy.Or(*(piece.condition(whole) for piece in together))
            steps += [Step("Where ", _plain(where), ":"), *shared] if len(proofs) > 1 else shared
    last = open_ones[-1]
    is_same = all(proof and proof.leading == last.leading for proof in open_ones)
    return Proof(
        value,
        " ".join(filter(None, reason)),
        tuple(steps),
        domain=exists,
        derivation=last.derivation,
        leading=last.leading if is_same and len(merged) <= 2 else None,
    )


def _sets_of(region: Region) -> dict[Any, Any]:
    return {
        symbol: sympy.FiniteSet(low) if low == high else sympy.Interval.open(low, high)
        for symbol, (low, high) in region.ranges.items()
    }


def _plain(condition: Any) -> Any:
    """Without the bounds at infinity that sympy adds."""
    infinite = (r for r in condition.atoms(sympy.Rel) if r.has(sympy.oo, -sympy.oo))
    return condition.xreplace(dict.fromkeys(infinite, sympy.true))


def _merged(pieces: list[_Piece]) -> list[_Piece]:
    """Neighbours that one expression describes become one piece."""
    for (i, first), (j, second) in combinations(enumerate(pieces), 2):
        different = [symbol for symbol in first.sets if first.sets[symbol] != second.sets[symbol]]
        if len(different) != 1:
            continue
        (symbol,) = different
        union = first.sets[symbol] | second.sets[symbol]
        for kept, other in ((first, second), (second, first)):
            if isinstance(union, sympy.Interval) and _describes(kept.value, other):
                joined = _Piece({**first.sets, symbol: union}, kept.value)
                return _merged([*pieces[:i], joined, *pieces[i + 1 : j], *pieces[j + 1 :]])
    return pieces


def _describes(value: Any, piece: _Piece) -> bool:
    if value is None or piece.value is None:
        return value is piece.value
    points = {
        s: values.inf for s, values in piece.sets.items() if isinstance(values, sympy.FiniteSet)
    }
    return bool(value.subs(points) == piece.value.subs(points))
