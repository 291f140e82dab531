import numpy as np
import pytest


@pytest.fixture
def centre_of():
    """Finds the pixel (across, down) at the middle of what has one primary colour."""

    def find(picture, channel):
        picture = np.asarray(picture, float)
        excess = picture[..., channel] - np.delete(picture, channel, axis=-1).max(axis=-1)
        down, across = np.nonzero(excess > 60)
        assert len(down) > 3, "nothing has that colour"
        return np.array([across.mean(), down.mean()]) + 0.5

    return find
