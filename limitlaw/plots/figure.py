"""Figures that embed TrueType fonts. Journals refuse Type 3, which is matplotlib's default."""

from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

TRUETYPE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}


class PaperFigure(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context(TRUETYPE):
            super().savefig(*arguments, **options)
