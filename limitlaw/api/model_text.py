"""Models from text such as `graph(p=2/n)`. The text is parsed, never evaluated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import Any

from limitlaw.api.inputs import Parameters, as_parameters
from limitlaw.errors import LimitlawError, TooLarge, suggestion
from limitlaw.logic.language.model_parser import ModelText, parse_model
from limitlaw.logic.language.parser import is_name
from limitlaw.logic.language.syntax import Size, Term, subnodes
from limitlaw.logic.semantics.chance import (
    TermInSize,
    chance_of,
    numeric_term,
    rational_at,
    value_at,
)
from limitlaw.structures.models.chance import Amount, Chance
from limitlaw.structures.models.functions import FunctionModel
from limitlaw.structures.models.model import Arities, Model
from limitlaw.structures.models.table import FROM_DATA, MODELS
from limitlaw.structures.points.metrics import Metric, metric_named
from limitlaw.structures.structure import Structure

#: Finds the data's value for an argument, given those that the text has.
Finder = Callable[[Mapping[str, object]], object]
#: Text, a model, or the user's own function of `(n, rng)`.
ModelLike = str | Model | Callable[..., Structure]

_DEEPEST = 10


def as_model(
    model: ModelLike,
    parameters: Parameters = None,
    *,
    trial_size: int = 3,
    data: Structure | None = None,
    leave_unset: bool = False,
    matched: Mapping[str, Finder] | None = None,
) -> Model:
    """The model that `model` stands for.

    A function is tried once at `trial_size` to learn its signature. `data` stands for the file
    of `shuffle` and `subsample` when they are given none. With `leave_unset`, a p may keep
    parameters that have no value. `matched` finds the data's values for arguments that the text
    leaves out; where one is None, the text must give it.
    """
    model = FunctionModel(model) if callable(model) else model
    if isinstance(model, Model):
        values = {name: TermInSize(term) for name, term in as_parameters(parameters).items()}
        return model.with_parameters(values, trial_size)
    if not isinstance(model, str):
        raise LimitlawError(f"A model is text or a function, not a {type(model).__name__}.")
    return _Reader(as_parameters(parameters), data, leave_unset, dict(matched or {})).model(model)


def _chosen(families: Sequence[Any], text: ModelText) -> type[Model]:
    """Of the families with one name, the first that takes the text's arguments."""
    names = [[field.name for field in fields(family)] for family in families]
    for family, own in zip(families, names, strict=True):
        if len(text.positional) <= len(own) and text.keywords.keys() <= set(own):
            return family
    choices = " or ".join(", ".join(own) or "no arguments" for own in names)
    given = " and ".join([*text.positional, *text.keywords])
    raise LimitlawError(f"{families[0].name} takes {choices}, not {given}.")


@dataclass
class _Reader:
    """Reads each argument of a model as the type of the field that it fills."""

    parameters: Mapping[str, Term]
    data: Structure | None
    leave_unset: bool
    matched: dict[str, Finder]
    models_read: int = 0

    def model(self, source: str) -> Model:
        self.models_read += 1
        if self.models_read > _DEEPEST:
            raise TooLarge(f"Models are nested more than {_DEEPEST} deep.")
        text = parse_model(source)
        name = text.name.lower().replace("_", "-")
        if name in FROM_DATA:
            from limitlaw.api.data_models import model_from_data

            return model_from_data(FROM_DATA[name], text.positional, text.keywords, self.data)
        if not (named := [family for family in MODELS if family.name == name]):
            known = [*dict.fromkeys(family.name for family in MODELS), *FROM_DATA]
            raise LimitlawError(
                f"There is no model {text.name!r}.{suggestion(name, known)} "
                f"The models are {', '.join(known)}."
            )
        family = named[0] if len(named) == 1 else _chosen(named, text)
        return family(**self._arguments(family, text))

    def _arguments(self, family: Any, text: ModelText) -> dict[str, Any]:
        types = {field.name: field.type for field in fields(family)}
        keywords, arguments = dict(text.keywords), dict[str, Any]()
        if types.get("arities") == Arities:
            if text.positional:
                raise LimitlawError("Give each relation its arity, as in relations(R=2, P=1).")
            del types["arities"]
            others = [name for name in keywords if name not in types]
            arguments["arities"] = tuple(self._arity(name, keywords.pop(name)) for name in others)
        takes = f"{family.name} takes {', '.join(types) or 'no arguments'}"
        placed = dict(zip(types, text.positional, strict=False))
        if len(placed) < len(text.positional) or placed.keys() & keywords:
            raise LimitlawError(f"{takes}, and was given too many.")
        # Each value of the data goes to the outermost model that has an argument of its name.
        finders = {name: self.matched.pop(name) for name in types if name in self.matched}
        for name, written in {**placed, **keywords}.items():
            if name not in types:
                raise LimitlawError(f"{takes}, not {name}." + suggestion(name, types))
            arguments[name] = self._value(types[name], name, written)
        arguments |= {
            name: find(arguments) for name, find in finders.items() if name not in arguments
        }
        for field in fields(family):
            if field.name in arguments and arguments[field.name] is None:
                raise LimitlawError(
                    f"The data does not show its {field.name}, and a comparison at another would "
                    f"mislead. Give it, as in {family.name}({field.name}={field.default})."
                )
            if field.name not in arguments and field.default is field.default_factory is MISSING:
                raise LimitlawError(f"{takes}, and {field.name} is missing.")
        return arguments

    def _value(self, expected: object, name: str, written: str) -> object:
        readers: dict[object, Callable[[], object]] = {
            int: lambda: self._whole(name, written),
            str: written.lower,
            Chance: lambda: chance_of(written, self.parameters, self.leave_unset),
            Amount: lambda: TermInSize(numeric_term(written, self.parameters)),
            Metric: lambda: metric_named(written),
            Model: lambda: self.model(written),
        }
        return readers[expected]()

    def _arity(self, name: str, written: str) -> tuple[str, int]:
        if not is_name(name):
            raise LimitlawError(f"{name!r} cannot name a relation; try R or P.")
        return name, self._whole(f"The arity of {name}", written)

    def _whole(self, what: str, written: str) -> int:
        term = numeric_term(written, self.parameters)
        if Size() not in subnodes(term):
            value_at(term, 0)  # names a division by zero
            if (value := rational_at(term, 0)) is not None and value.denominator == 1:
                return int(value)
        raise LimitlawError(f"{what} is {written}; it must be a whole number.")
