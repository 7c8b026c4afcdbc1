"""Where a plot is drawn and how it is saved."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from limitlaw.errors import LimitlawError
from limitlaw.files.safe_write import Destination, replacing, require_writable
from limitlaw.plots.captions import captioned

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMATS = ("png", "svg", "pdf")
_SIZE = (6.4, 4.2)


def require_plottable(path: Destination) -> None:
    """Refuse a bad path before any long work."""
    if Path(path).suffix[1:].lower() not in FORMATS:
        raise LimitlawError(f"Cannot save a plot as {path}: end its name in .png, .svg or .pdf.")
    require_writable(path)


def plotted(
    draw: Callable[["Axes"], object], ax: "Axes | None" = None, path: Destination | None = None
) -> "Axes":
    """Draw on `ax`, or on new axes, and save the figure if there is a path.

    A figure that is only saved stays out of pyplot, so it needs no display.
    """
    from matplotlib import rc_context

    from limitlaw.plots.figure import TRUETYPE, PaperFigure

    if path is not None:
        require_plottable(path)
    if ax is None and path is not None:
        ax = PaperFigure(_SIZE, layout="constrained").subplots()
    elif ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=_SIZE, layout="constrained", FigureClass=PaperFigure)[1]
    with captioned(ax):
        draw(ax)
    if path is not None and (figure := ax.get_figure(root=True)) is not None:
        with replacing(path) as file, rc_context(TRUETYPE):
            figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=150)
    return ax


def literal(text: object, longest: int = 300) -> str:
    """Users' text as matplotlib will show it unchanged: not as mathematics, and cut if vast."""
    plain = "".join(c if c.isprintable() else " " for c in str(text))
    if len(plain) > longest:
        plain = plain[: longest - 1] + "…"
    return plain.replace("$", r"\$")
