"""Several small structures side by side."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from limitlaw.plots.canvas import literal
from limitlaw.plots.captions import fit
from limitlaw.plots.structures import draw_structure
from limitlaw.structures.structure import Structure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PANEL_INCHES = (2.2, 1.9)


def draw_gallery(panels: Sequence[tuple[Structure, str]], title: str, ax: "Axes") -> None:
    """Each structure under its caption, in a grid that takes the place of `ax`."""
    from matplotlib.gridspec import GridSpecFromSubplotSpec

    figure, place = ax.get_figure(root=True), ax.get_subplotspec()
    assert figure is not None
    columns = math.ceil(math.sqrt(len(panels))) or 1
    rows = math.ceil(len(panels) / columns) or 1
    ax.set_axis_off()
    if len(figure.axes) == 1:
        width, height = _PANEL_INCHES
        figure.set_size_inches(max(6.4, width * columns), max(3, height * rows + 0.4))
        fit(figure.suptitle(literal(title), fontsize="medium"), 0.95 * figure.bbox.width)
    grid = GridSpecFromSubplotSpec(rows, columns, place or figure.add_gridspec()[0])
    for position, (structure, caption) in enumerate(panels):
        panel = ax.figure.add_subplot(grid[position])
        draw_structure(structure, panel)
        panel.set_title(literal(caption, 120 // columns), fontsize="small")
        if not panel.get_frame_on():
            panel.margins(0.15)
            panel.set_frame_on(True)
        if rows > 1:
            panel.set_xlabel("")
