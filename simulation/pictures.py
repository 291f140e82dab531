"""Rendered scenes, for reports."""

from io import BytesIO

import numpy as np
from PIL import Image

from ..analysis.report.contents import Picture


def picture(title: str, caption: str, pixels: np.ndarray) -> Picture:
    png = BytesIO()
    Image.fromarray(pixels).save(png, "png", compress_level=3)
    return Picture(title, caption, png.getvalue())
