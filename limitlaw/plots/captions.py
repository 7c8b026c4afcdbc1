"""Titles and labels that fit their axes, and a legend where several results share them."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Text

_MOST_LINES, _LEGEND_WIDTH = 3, 48
#: Where an axes keeps the results that were drawn on it.
_DRAWN = "_limitlaw_results"


def wrapped(line: str, width: int) -> str:
    """At most a few lines. Mathematics is left whole."""
    if re.search(r"(?<!\\)\$", line):
        return line
    parts = textwrap.wrap(line.replace(r"\$", "$"), width, max_lines=_MOST_LINES, placeholder=" …")
    return "\n".join(parts).replace("$", r"\$")


def fit(text: "Text", room: float) -> None:
    """Wrap each line of `text` that is wider than `room`, in pixels."""
    lines = []
    for line in text.get_text().splitlines():
        text.set_text(line)
        width = len(line)
        while (excess := max(text.get_window_extent().size) / room) > 1 and width > 8:
            width = max(8, min(width - 1, int(width / excess)))
            text.set_text(wrapped(line, width))
        lines.append(text.get_text())
    text.set_text("\n".join(lines))


@dataclass(frozen=True)
class _Drawn:
    #: The lines of its title, and then what its vertical axis shows.
    about: tuple[str, ...]
    #: What a legend can show of it, each with the label that it had alone.
    handles: tuple[tuple[Any, str], ...]


def _parts(ax: "Axes") -> list[Any]:
    return [*ax.containers, *ax.lines, *ax.collections, *ax.patches]


@contextmanager
def captioned(ax: "Axes") -> Iterator[None]:
    """Around the drawing of one result."""
    before = set(map(id, _parts(ax)))
    earlier = [each for each in getattr(ax, _DRAWN, []) if id(each.handles[0][0]) in before]
    yield
    new = [part for part in _parts(ax) if id(part) not in before]
    if new and ax.get_title():
        labelled = [(part, label) for part in new if (label := part.get_label() or "_")[0] != "_"]
        about = (*ax.get_title().splitlines(), ax.get_ylabel())
        drawn = [*earlier, _Drawn(about, tuple(labelled or [(new[0], "")]))]
        setattr(ax, _DRAWN, drawn)
        if earlier:
            _tell_apart(drawn, ax)
    fit(ax.title, ax.bbox.width)
    fit(ax.xaxis.label, ax.bbox.width)
    fit(ax.yaxis.label, 1.15 * ax.bbox.height)


def _tell_apart(drawn: list[_Drawn], ax: "Axes") -> None:
    """What all the results share stays in the title, and the rest moves to the legend."""
    shared = [line for line in drawn[0].about if all(line in each.about for each in drawn)]
    vertical = [each.about[-1].replace(",", "").split() for each in drawn]
    common = [word for word in vertical[0] if all(word in words for words in vertical)]
    names = []
    for each, words in zip(drawn, vertical, strict=True):
        own = [line for line in each.about[:-1] if line not in shared]
        names.append(", ".join([*own, *[word for word in words if word not in common][:1]]))
    for turn, (each, name) in enumerate(zip(drawn, names, strict=True), 1):
        if names.count(name) > 1 or not name:
            name = f"{name} ({turn})" if name else f"result {turn}"
        for handle, label in each.handles:
            handle.set_label(wrapped(f"{name}: {label}" if label else name, _LEGEND_WIDTH))
    ax.title.set_text("\n".join(line for line in drawn[0].about[:-1] if line in shared))
    if drawn[0].about[-1] not in shared:
        ax.set_ylabel(" ".join(common))
    ax.legend(fontsize=8)
