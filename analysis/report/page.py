"""The report as one HTML page that needs no other file and no network."""

from base64 import b64encode
from functools import partial
from os import PathLike
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pandas.api.types import is_numeric_dtype

from ...records.drafts import write_files
from ...schema.cores import in_forks
from ...schema.progress import Track, untracked
from .contents import Picture, Plot, Report, Table
from .figures import render_plot
from .wording import cell, heading


def render_report(
    report: Report, *, page: str = "report.html", track: Track = untracked
) -> dict[str, bytes]:
    """The page and the figures that have files of their own, by file name."""
    # Those with files take longest, so they go first.
    plots = sorted(report.plots, key=lambda plot: not plot.file_stem)
    files, svgs = {}, {}
    with in_forks(partial(render_plot, kind=report.kind), plots) as rendered:
        for plot, formats in zip(track(plots, "Drawing figures"), rendered, strict=True):
            svgs[id(plot)] = formats["svg"]
            if plot.file_stem:
                files |= {f"{plot.file_stem}.{suffix}": image for suffix, image in formats.items()}
    template = _environment().get_template("page.html")
    html = template.render(report=report, svg=lambda plot: svgs[id(plot)])
    return {page: html.encode(), **files}


def save_report(report: Report, path: str | PathLike[str], *, track: Track = untracked) -> None:
    """Write `report` as a page at `path`, and its figures' own files beside it."""
    path = Path(path)
    write_files(path.parent, render_report(report, page=path.name, track=track))


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": cell,
        "heading": heading,
        "base64": lambda raw: b64encode(raw).decode(),
    }
    environment.filters["numeric"] = is_numeric_dtype
    environment.tests |= {
        "table": lambda block: isinstance(block, Table),
        "plot": lambda block: isinstance(block, Plot),
        "picture": lambda block: isinstance(block, Picture),
    }
    return environment
