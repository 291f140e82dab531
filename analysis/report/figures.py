"""Drawing a plot, and turning it into files."""

import io
import warnings

from matplotlib.transforms import Bbox

from ...schema.session import SessionKind
from .contents import Plot
from .style import new_figure, styled

FORMATS = ("svg", "pdf", "png")

# Without dates, the same data gives the same file.
_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@styled()
def render_plot(plot: Plot, kind: SessionKind) -> dict[str, bytes]:
    """The plot by format: SVG for the page, and every format if it has a file of its own."""
    figure = new_figure(plot.size, kind)
    files = {}
    with warnings.catch_warnings():
        # An ID in a script that the font lacks shows as boxes; the figure's table has it whole.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        plot.draw(figure)
        # Lay it out once. Left to `savefig`, each format would draw the figure twice.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        for ax in figure.axes:
            # The layout's last bits vary from run to run, and an SVG's IDs are hashed from them.
            ax.set_position(Bbox(ax.get_position(original=True).get_points().round(4)))
        for suffix in FORMATS if plot.file_stem else FORMATS[:1]:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=suffix, metadata=_METADATA[suffix])
            files[suffix] = buffer.getvalue()
    return files
