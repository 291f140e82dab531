"""Data and fit, in a panel for each group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from textwrap import fill
from warnings import catch_warnings, filterwarnings

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from ..records.drafts import drafting
from ..records.replacing import check_figure_path
from ..schema.base import Floats
from ..schema.errors import InputError
from .psychometric.levels import count_levels, sort_into_bins
from .report.style import BLUE, GREY, INK, PALETTE, show_absence, styled

MAX_PANELS = {".png": 100, ".svg": 100, ".pdf": 2000}

_PAGE = 20
"""Panels on a page of a PDF."""
_PANEL = np.array([2.7, 2.3])
"""Inches, with its margins."""
_DASHES = ("-", "--", "-.", ":")


@dataclass(frozen=True)
class Panels:
    """A figure to come. Making one refuses what it can before anything is fitted."""

    path: Path
    titles: Sequence[str]

    def __post_init__(self) -> None:
        if (most := MAX_PANELS.get(self.path.suffix.lower())) is None:
            raise InputError(f"--plot cannot be {self.path}. Name a .png, .svg or .pdf file.")
        if len(self.titles) > most:
            advice = "Name a .pdf file" if most < MAX_PANELS[".pdf"] else "Plot part of the table"
            raise InputError(
                f"{len(self.titles):,} groups are over the limit of {most:,} for {self.path}."
                f" {advice}."
            )
        check_figure_path(self.path)

    @styled()
    def save(self, draw: Callable[[Axes, int], None], x_label: str, y_label: str) -> None:
        """`draw` is given each panel, with the number of its group."""
        groups = range(len(self.titles))
        with drafting(self.path.parent) as draft, catch_warnings():
            # A label in a script that the font lacks shows as boxes; the table has it whole.
            filterwarnings("ignore", "Glyph .* missing from font")
            if self.path.suffix.lower() == ".pdf":
                with PdfPages(draft / self.path.name) as pages:
                    for first in groups[::_PAGE]:
                        pages.savefig(self._page(groups[first:][:_PAGE], draw, x_label, y_label))
            else:
                self._page(groups, draw, x_label, y_label).savefig(draft / self.path.name, dpi=200)

    def _page(
        self, groups: range, draw: Callable[[Axes, int], None], x_label: str, y_label: str
    ) -> Figure:
        columns = int(np.ceil(np.sqrt(len(groups))))
        grid = np.array([columns, -(-len(groups) // columns)])
        figure = Figure(figsize=tuple(grid * _PANEL))
        for place, group in enumerate(groups):
            # Placed by hand, since a layout engine takes longer than the drawing.
            corner = np.array([place % columns + 0.22, grid[1] - place // columns - 0.81]) / grid
            ax = figure.add_axes((corner[0], corner[1], 0.72 / grid[0], 0.59 / grid[1]))
            ax.set(xlabel=x_label, ylabel=y_label)
            ax.locator_params(nbins=4)
            draw(ax, group)
            title = fill(self.titles[group], 40, max_lines=2, placeholder="…")
            ax.set_title(f"{title}\n{ax.get_title('left')}".strip(), loc="left", size=7)
        return figure


def draw_choices(
    ax: Axes, x: Floats, tally: Floats, chance: Callable[[Floats], Floats], fit: pd.Series
) -> None:
    """The proportion of 1s at each level, the fitted `chance`, and the threshold's interval."""
    if not len(x):
        show_absence(ax, "No trials")
        return
    levels, (ones, zeros) = count_levels(x, tally)
    bins = sort_into_bins(levels, ones + zeros)
    _, (ones, total, moment) = count_levels(
        bins, np.array([ones, ones + zeros, levels * (ones + zeros)])
    )
    ax.scatter(moment / total, ones / total, 4 + 20 * total / total.max(), INK, linewidths=0)
    wide = levels[0] > 0 and levels[-1] > 30 * levels[0] and np.median(levels) < levels[-1] / 5
    if wide:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
    along = (np.geomspace if wide else np.linspace)(levels[0], levels[-1], 400)
    ax.plot(along, chance(along), color=BLUE)
    ax.set(ylim=(-0.04, 1.04), yticks=(0, 0.5, 1), xlim=ax.get_xlim())
    name = "threshold" if "threshold" in fit else "alpha"
    if np.isfinite(fit.get("threshold", np.nan)):
        ends = np.clip([fit["threshold_low"], fit["threshold_high"]], *ax.get_xlim())
        ax.plot(ends, [(fit["floor"] + fit["ceiling"]) / 2] * 2, color=BLUE, lw=3, alpha=0.35)
    ax.set_title(_caption(name, fit), loc="left")


def draw_curve(ax: Axes, x: Floats, y: Floats, lines: Sequence[Floats], fits: pd.DataFrame) -> None:
    """The points, and for each kernel the posterior's mean with its 95% band."""
    ax.plot(x, y, ".", color=GREY, markersize=3, zorder=1, rasterized=len(x) > 1000)
    for (along, mean, sd), (_, fit), color, dash in zip(
        lines, fits.iterrows(), cycle(PALETTE), cycle(_DASHES)
    ):
        label = f"{fit['kernel']}: {fit.get('weight', 1):.2f}"
        ax.plot(along, mean, color=color, linestyle=dash, linewidth=1, label=label)
        ax.fill_between(along, mean - 1.96 * sd, mean + 1.96 * sd, color=color, alpha=0.2, lw=0)
    if len(lines) > 1:
        ax.legend(fontsize=5, loc="best")
    best = fits.iloc[int(fits["best"].argmax()) if "best" in fits else 0]
    names = [name for name in best.dropna().index if name.startswith(("length_scale", "slope_sd"))]
    ax.set_title(_caption(min(names, default=""), best), loc="left")


def _caption(name: str, fit: pd.Series) -> str:
    """Such as "threshold 4.01, poor-fit"."""
    parts = [f"{name.replace('_', ' ')} {fit[name]:.3g}"] if pd.notna(fit.get(name)) else []
    return ", ".join(parts + [fit["status"]] * (fit["status"] != "ok"))
