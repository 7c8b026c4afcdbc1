"""The models `shuffle` and `subsample`, from their arguments."""

from collections.abc import Mapping, Sequence

from limitlaw.api.read import read, with_columns
from limitlaw.errors import LimitlawError, suggestion
from limitlaw.structures.models.resampling import Resampling, Shuffle, Subsample
from limitlaw.structures.structure import Structure

#: They say how to read the file, as the options of the same names do.
_READING = ("with", "as", "dim", "metric")
_KEYWORDS = (*_READING, "digest")


def resampling_model(
    name: str, positional: Sequence[str], keywords: Mapping[str, str], data: Structure | None
) -> Resampling:
    """`shuffle(FILE, column)` or `subsample(FILE)`; `data` stands for a file that is left out."""
    for keyword in keywords:
        if keyword not in _KEYWORDS:
            raise LimitlawError(
                f"{name} takes {', '.join(_KEYWORDS)} by name, not {keyword}."
                + suggestion(keyword, _KEYWORDS)
            )
    full, short = ("FILE, COLUMN", "(COLUMN)") if name == "shuffle" else ("FILE", "")
    files = len(positional) - (name == "shuffle")
    options = {keyword: keywords[keyword] for keyword in _READING if keyword in keywords}
    source: tuple[str, ...] = ()
    if files == 1:
        checked, data = data, _read(positional[0], options)
        column = positional[-1]
        if checked is not None and column in checked.signature and column not in data.signature:
            raise LimitlawError(f"To shuffle the data being checked, write shuffle({column}).")
        source = (f'"{positional[0]}"', *(f'{key}="{value}"' for key, value in options.items()))
    elif files or options or data is None:
        raise LimitlawError(
            f"Write {name}({full}), or {name}{short} under check --against for the file being "
            "checked."
        )
    model = (
        Shuffle(data, positional[-1], source=source)
        if name == "shuffle"
        else Subsample(data, source=source)
    )
    if keywords.get("digest", model.digest) != model.digest:
        raise LimitlawError(
            f"The data has changed: its digest is {model.digest}, not {keywords['digest']}. "
            "Leave the digest out to use the data as it is now."
        )
    return model


def _read(path: str, options: Mapping[str, str]) -> Structure:
    dim = options.get("dim")
    if dim is not None and not dim.isdecimal():
        raise LimitlawError(f"dim is {dim}; it must be a whole number.")
    structure = read(
        path, options.get("as"), dim=None if dim is None else int(dim), metric=options.get("metric")
    )
    return with_columns(structure, options["with"]) if "with" in options else structure
