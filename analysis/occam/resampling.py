"""From a trace in time to a curve at the path's points."""

import numpy as np

from ...schema.base import Floats


def resample(trace: Floats, path_x: Floats, ends: Floats) -> Floats:
    """The y at which a trace, shape (n, 2), last went forward through each of `path_x`.

    So a pause counts for nothing, a stretch that was drawn again replaces the first try, and
    whatever follows the first arrival at the end is dropped. Where the hand set off late or
    stopped short, inside a sphere, a straight line runs to that sphere's y in `ends`.
    All NaN if the trace spans less than half of the path.
    """
    if len(trace) < 2:
        return np.full(len(path_x), np.nan)
    arrival = np.argmax(np.minimum(trace[:, 0], path_x[-1]))
    x, y = trace[: arrival + 1].T
    if x[-1] - x.min() < (path_x[-1] - path_x[0]) / 2:
        return np.full(len(path_x), np.nan)
    if x.min() > path_x[0]:
        x, y = np.append(path_x[0], x), np.append(ends[0], y)
    if x[-1] < path_x[-1]:
        x, y = np.append(x, path_x[-1]), np.append(y, ends[1])
    hindmost_from_here = np.minimum.accumulate(x[::-1])[::-1]
    before = np.searchsorted(hindmost_from_here[:-1], path_x, side="right") - 1
    share = (path_x - x[before]) / (x[before + 1] - x[before])
    return y[before] + share * (y[before + 1] - y[before])
