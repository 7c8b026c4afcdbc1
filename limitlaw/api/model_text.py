"""Models from text such as `graph(p=2/n)`. The text is parsed, never evaluated."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from limitlaw.api.inputs import Parameters, as_parameters
from limitlaw.errors import LimitlawError, TooLarge, suggestion
from limitlaw.logic.language.parser import is_name
from limitlaw.logic.language.syntax import Size, Term, subnodes
from limitlaw.logic.semantics.chance import chance_of, numeric_term, rational_at, value_at
from limitlaw.structures.models import families as models
from limitlaw.structures.models.model import FunctionModel, Model
from limitlaw.structures.points.metrics import metric_named
from limitlaw.structures.structure import Structure

#: Text, a model, or the user's own function of `(n, rng)`.
ModelLike = str | Model | Callable[[int, np.random.Generator], Structure]

LONGEST_MODEL = 2_000

#: Each model's arguments in order, with their defaults.
_ARGUMENTS: Mapping[str, Mapping[str, str]] = {
    "edge-order": {},
    "iid-distances": {},
    "points": {"dim": "2", "dist": "uniform", "metric": "euclidean"},
    "barcode": {},
    "rips": {"dim": "1", "of": "points(dim=2)"},
    "graph": {"p": "1/2"},
    "tournament": {},
    "relations": {"p": "1/2"},
    "shuffle": {},
    "subsample": {},
}


@dataclass(frozen=True)
class ModelText:
    name: str
    positional: tuple[str, ...]
    keywords: Mapping[str, str]


def as_model(
    model: ModelLike,
    parameters: Parameters = None,
    *,
    trial_size: int = 3,
    data: Structure | None = None,
) -> Model:
    """The model that `model` stands for.

    A function is tried once at `trial_size` to learn its signature. `data` stands for the file
    of `shuffle` and `subsample` when they are given none.
    """
    if isinstance(model, Model):
        return model
    if callable(model):
        return FunctionModel(model, trial_size)
    if not isinstance(model, str):
        raise LimitlawError(f"A model is text or a function, not a {type(model).__name__}.")
    return _built(_parsed(model), as_parameters(parameters), data)


def _parsed(text: str) -> ModelText:
    if len(text) > LONGEST_MODEL:
        raise TooLarge(f"The model has {len(text):,} characters; the limit is {LONGEST_MODEL:,}.")
    found = re.fullmatch(r"([\w-]+)\s*(?:\((.*)\))?", text.strip(), re.DOTALL)
    if found is None:
        raise LimitlawError(f"Cannot read the model {text!r}. Write it like graph(p=1/2).")
    name = found[1].lower().replace("_", "-")
    if name not in _ARGUMENTS:
        known = f"The models are {', '.join(_ARGUMENTS)}."
        raise LimitlawError(
            f"There is no model {found[1]!r}.{suggestion(name, _ARGUMENTS)} {known}"
        )
    positional, keywords = [], dict[str, str]()
    for argument in _split(found[2] or ""):
        if named := re.fullmatch(r"(\w+)\s*=\s*(.*)", argument, re.DOTALL):
            if named[1] in keywords:
                raise LimitlawError(f"{named[1]} is given twice in {text!r}.")
            keywords[named[1]] = _unquoted(named[2])
        else:
            positional.append(_unquoted(argument))
    return ModelText(name, tuple(positional), keywords)


def _split(text: str) -> Iterator[str]:
    """The pieces between commas that stand outside brackets and quotes."""
    depth = start = 0
    for mark in re.finditer(r'"[^"]*"|[(),]', text):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] == "," and depth == 0:
            yield text[start : mark.start()].strip()
            start = mark.end()
    if text[start:].strip():
        yield text[start:].strip()


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _built(text: ModelText, parameters: Mapping[str, Term], data: Structure | None) -> Model:
    if text.name in ("shuffle", "subsample"):
        from limitlaw.api.resampling import resampling_model

        return resampling_model(text.name, text.positional, text.keywords, data)
    given = _by_name(text)
    match text.name:
        case "edge-order":
            return models.EdgeOrder()
        case "iid-distances":
            return models.IidDistances()
        case "barcode":
            return models.Barcode()
        case "tournament":
            return models.Tournament()
        case "graph":
            return models.Graph(chance_of(given["p"], parameters))
        case "points":
            dim = _whole("dim", given["dim"], parameters)
            return models.Points(dim, given["dist"].lower(), metric_named(given["metric"]))
        case "rips":
            from limitlaw.structures.models.rips import Rips

            source = _parsed(given["of"])
            if source.name == "rips":
                raise LimitlawError("rips needs a model of distances, and rips gives barcodes.")
            return Rips(_whole("dim", given["dim"], parameters), _built(source, parameters, data))
    p = chance_of(given.pop("p"), parameters)
    for name in given:
        if not is_name(name):
            raise LimitlawError(f"{name!r} cannot name a relation; try R or P.")
    arities = {name: _whole(f"The arity of {name}", given[name], parameters) for name in given}
    return models.Relations(tuple(arities.items()), p)


def _by_name(text: ModelText) -> dict[str, str]:
    defaults = _ARGUMENTS[text.name]
    if text.name == "relations":
        if text.positional:
            raise LimitlawError("Give each relation its arity, as in relations(R=2, P=1, p=1/2).")
        return {**defaults, **text.keywords}
    takes = f"{text.name} takes {', '.join(defaults) or 'no arguments'}"
    placed = dict(zip(defaults, text.positional, strict=False))
    if len(placed) < len(text.positional) or placed.keys() & text.keywords:
        raise LimitlawError(f"{takes}, and was given too many.")
    for name in text.keywords:
        if name not in defaults:
            raise LimitlawError(f"{takes}, not {name}." + suggestion(name, defaults))
    return {**defaults, **placed, **text.keywords}


def _whole(what: str, text: str, parameters: Mapping[str, Term]) -> int:
    term = numeric_term(text, parameters)
    if Size() not in subnodes(term):
        value_at(term, 0)  # names a division by zero
        if (value := rational_at(term, 0)) is not None and value.denominator == 1:
            return int(value)
    raise LimitlawError(f"{what} is {text}; it must be a whole number.")
