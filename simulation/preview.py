"""A look at a protocol, before anyone is booked."""

from os import PathLike

from ..analysis.report.contents import Report
from ..records.study import open_study
from ..schema.occam import OccamProtocol


def preview_protocol(study: str | PathLike[str], *, seed: int = 0) -> Report:
    """Example stimuli, how well an ideal observer does, and how long a session takes."""
    protocol = open_study(study).protocol()
    if isinstance(protocol, OccamProtocol):
        from .occam.preview import describe_occam

        findings, sections = describe_occam(protocol, seed)
    else:
        from .dimensions.preview import describe_dimensions

        findings, sections = describe_dimensions(protocol, seed)
    return Report(f"Preview of the {protocol.name} protocol", "simulated", findings, sections)
