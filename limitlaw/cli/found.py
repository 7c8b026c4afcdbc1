"""Saving and drawing, for a command that may or may not find a structure."""

from functools import partial
from pathlib import Path

from limitlaw.api.read import require_saveable, save
from limitlaw.api.result import Result
from limitlaw.cli.output import complain, emit
from limitlaw.files.source import naming, suffix_of
from limitlaw.files.writers import rendered
from limitlaw.structures.structure import Structure


def require_room(destination: Path, specimen: Structure, *inputs: Path | str) -> None:
    """Refuse, before the search, a file whose form cannot hold a structure like `specimen`."""
    require_saveable(destination, *inputs)
    with naming(destination):
        rendered(specimen, suffix_of(destination))


def emit_and_keep(
    result: Result,
    found: Structure | None,
    destination: Path | None,
    plot: Path | None,
    formats: tuple[bool, bool, bool],
) -> None:
    """Print the result, then save and draw the structure if there is one."""
    if found is not None:
        return emit(result, *formats, plot=plot, files=[(destination, partial(save, found))])
    for path in filter(None, (destination, plot)):
        complain(f"No structure was found, so {path} was not written.")
    return emit(result, *formats)
