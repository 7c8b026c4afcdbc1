"""The models `shuffle`, `subsample` and `gaussian`, from their arguments."""

from collections.abc import Mapping, Sequence

from limitlaw.api.read import read
from limitlaw.errors import LimitlawError, suggestion
from limitlaw.files.reading import OPTIONS
from limitlaw.structures.models.gaussian import Gaussian
from limitlaw.structures.models.resampling import Resampling, Shuffle, Subsample
from limitlaw.structures.structure import Structure

#: The keyword of `read` for each option, which is spelled as on the command line.
_READING = {option[2:].replace("-", "_"): name for name, option in OPTIONS.items()}
#: The order in which a model prints them, on which its random stream depends.
_FIRST = ("with", "as", "dim", "metric")
_KEYWORDS = (*_READING, "digest")


def resampling_model(
    name: str, positional: Sequence[str], keywords: Mapping[str, str], data: Structure | None
) -> Resampling:
    """Such as `shuffle(FILE, column)`; `data` stands for a file that is left out."""
    known = ("within", *_KEYWORDS) if name == "shuffle" else _KEYWORDS
    for keyword in keywords:
        if keyword not in known:
            raise LimitlawError(
                f"{name} takes {', '.join(known)} by name, not {keyword}."
                + suggestion(keyword, known)
            )
    full, short = ("FILE, COLUMN", "(COLUMN)") if name == "shuffle" else ("FILE", "")
    files = len(positional) - (name == "shuffle")
    options = {
        keyword: keywords[keyword] for keyword in (*_FIRST, *_READING) if keyword in keywords
    }
    source: tuple[str, ...] = ()
    if files == 1:
        reading = {_READING[keyword]: value for keyword, value in options.items()}
        checked, data = data, read(positional[0], **reading)
        column = positional[-1]
        if checked is not None and name == "gaussian":
            raise LimitlawError(
                "gaussian holds its level only with the mean and covariance of the data being "
                "checked. Write it without a file."
            )
        if checked is not None and column in checked.signature and column not in data.signature:
            raise LimitlawError(f"To shuffle the data being checked, write shuffle({column}).")
        source = (f'"{positional[0]}"', *(f'{key}="{value}"' for key, value in options.items()))
    elif files or options or data is None:
        raise LimitlawError(
            f"Write {name}({full}), or {name}{short} under check --against for the file being "
            "checked."
        )
    if name == "shuffle":
        model: Resampling = Shuffle(data, positional[-1], keywords.get("within"), source=source)
    else:
        model = (Gaussian if name == "gaussian" else Subsample)(data, source=source)
    if keywords.get("digest", model.digest) != model.digest:
        raise LimitlawError(
            f"The data has changed: its digest is {model.digest}, not {keywords['digest']}. "
            "Leave the digest out to use the data as it is now."
        )
    return model
