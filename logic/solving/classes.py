"""The class of structures that a model can produce at one size: what `valid` speaks of."""

from dataclasses import dataclass

from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.structures.models import families as models
from limitlaw.structures.models.chance import Chance, Constant
from limitlaw.structures.models.model import Model
from limitlaw.structures.signature import Signature


@dataclass(frozen=True)
class StructureClass:
    """Every structure of a signature that obeys its laws, narrowed as the fields say.

    Distances with values lie between 0 and 1, and a bar is born before it dies.
    """

    signature: Signature
    size: int
    description: str
    #: Entries may be equal, and a distance may be 0 or, with values, 1.
    ties: bool = False
    #: Every tuple holds, or none does.
    fixed: bool | None = None


def class_of(model: Model, size: int, ties: bool = False) -> StructureClass:
    fixed = None
    match model:
        case models.EdgeOrder():
            text = "every linear order of the edges"
            if ties:
                text = "every order of the edges, with ties and zero distances"
        case models.IidDistances():
            text = "every matrix of different distances strictly between 0 and 1"
            if ties:
                text = "every matrix of distances from 0 to 1, with ties"
        case models.Barcode():
            text = "every barcode with " + ("or without tied" if ties else "different") + " ends"
        case models.Tournament() | models.Graph() | models.Relations() if ties:
            raise LimitlawError(f"{model} has no ordered term, so nothing to tie. Drop --ties.")
        case models.Tournament():
            text = "every tournament"
        case models.Graph(p):
            fixed = _certainty(p, size) if size > 1 else None
            texts = "every graph", "only the complete graph", "only the graph with no edges"
            text = texts[(None, True, False).index(fixed)]
        case models.Relations(_, p):
            fixed = _certainty(p, size) if size else None
            texts = "every choice of", "only the full", "only the empty"
            text = f"{texts[(None, True, False).index(fixed)]} {model.signature}"
        case _:
            raise LimitlawError(
                f"The solver cannot tell which structures {model} produces. It takes edge-order, "
                "iid-distances, barcode, graph, tournament and relations." + _wider(model)
            )
    return StructureClass(model.signature, size, text, ties, fixed)


def _certainty(p: Chance, size: int) -> bool | None:
    """True if p is exactly 1, False if it is exactly 0. A p that only rounds so is neither."""
    if isinstance(p, Constant):
        return p.value == 1 if p.value in (0, 1) else None
    from limitlaw.logic.counting.exact import exact_chance

    try:
        chance = exact_chance(p, size)
    except TooLarge:
        return None
    return chance == 1 if chance in (0, 1) else None


def _wider(model: Model) -> str:
    wider = {"distances": "edge-order", "barcode": "barcode"}.get(model.signature.kind)
    if wider is None:
        return ""
    return f" What is valid on {wider} with --ties holds of all its structures too."
