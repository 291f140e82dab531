"""Where the hand will be when a frame lights up, which is where its cursor is drawn."""

import math
from collections import deque
from itertools import pairwise

from ..schema.recording import Samples

NO_LEAD = (0.0, 0.0)

SPAN_S = 0.03
"""Velocity is taken over this long, and compared with that over the span before."""
FURTHEST_S = 0.05
"""Nothing is predicted further ahead than this."""
REST_CM = 0.15
"""Less than this in two spans is tremor or noise. Prediction is in full force at twice as much."""

# Fitted to two people's mouse movements: see docs/controllers.md.
_CREEP_CM = 0.1
_FLICK_CM = 11.0
_JUMP_SHARE = 0.9


class Predictor:
    """Carries the hand's velocity on, growing or fading as its speed has just done."""

    def __init__(self) -> None:
        self._track: deque[tuple[float, complex]] = deque()

    def follow(
        self, samples: Samples, hand: tuple[float, float] | None, photon_time: float
    ) -> tuple[float, float]:
        """A frame's lead. Replays call this too, so a change here would change what they show."""
        if len(samples) and hand:
            self.add(float(samples["time"][-1]), hand)
        return self.lead(photon_time)

    def add(self, time: float, hand: tuple[float, float]) -> None:
        """A frame's newest sample, in cm. The others of a burst may all bear the same time."""
        track = self._track
        if track and not 0 < time - track[-1][0] < 2 * SPAN_S:
            track.clear()
        track.append((time, complex(*hand)))
        while len(track) > 1 and track[1][0] <= time - 2 * SPAN_S:
            track.popleft()

    def lead(self, time: float) -> tuple[float, float]:
        """From the newest sample to where the hand will be at `time`."""
        if len(self._track) < 3:
            return NO_LEAD
        newest, here = self._track[-1]
        if not 0 < time - newest < 2 * FURTHEST_S:  # the device has gone silent
            return NO_LEAD
        middle, start = self._at(newest - SPAN_S), self._at(newest - 2 * SPAN_S)
        last, before = abs(here - middle), abs(middle - start)
        moving = min(abs(here - start) / REST_CM - 1, 1.0)
        if moving <= 0:
            return NO_LEAD
        # A finger that comes down somewhere else has not travelled there.
        longest_step = max([abs(b - a) for (_, a), (_, b) in pairwise(self._track)])
        if longest_step > _JUMP_SHARE * (last + before):
            return NO_LEAD

        spans = min(time - newest, FURTHEST_S) / SPAN_S
        # Half of the last change of speed lasts, and the fastest movements are about to slow.
        growth = math.sqrt((last + _CREEP_CM) / (before + _CREEP_CM)) / (1 + last / _FLICK_CM)
        lead = moving * spans * (here - middle) * growth ** ((1 + spans) / 2)
        return lead.real, lead.imag

    def _at(self, time: float) -> complex:
        for (then, a), (later, b) in pairwise(self._track):
            if time <= later:
                return a + (b - a) * max(time - then, 0.0) / (later - then)
        return self._track[-1][1]
