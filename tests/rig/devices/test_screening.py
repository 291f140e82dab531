import math

import pytest

from occamlab.rig.devices.driver import Reading
from occamlab.rig.devices.screening import Screening
from occamlab.rig.devices.text_line import TextLine
from occamlab.schema.devices import DeviceSettings


def steady(numbers, ticks=0, counter=0):
    return [
        Reading((n / 1e4, 0, 0), (ticks + 1000 * n) % 2**32, (counter + n) % 2**32) for n in numbers
    ]


def screened(readings):
    screening = Screening(TextLine(DeviceSettings()))
    return screening, [t for reading in readings for t in screening.admit([reading], 0.0)]


def test_a_steady_stream_is_not_delayed():
    screening, _ = screened(steady(range(30)))
    assert [t.reading for t in screening.admit(steady([30]), 0.0)] == steady([30])


def test_clock_and_counter_unwrap():
    _, trusted = screened(steady(range(60), ticks=2**32 - 30_500, counter=2**32 - 40))
    assert [t.device_s for t in trusted] == pytest.approx([n / 1000 for n in range(60)])
    assert not any(t.missed or t.restart for t in trusted)


@pytest.mark.parametrize(
    "garbled",
    [
        {"ticks": 3000},
        {"ticks": 80_000},
        {"counter": 3},
        {"counter": 29},
        {"counter": 80},
        {"position": (0.3, 0, 0)},
        {"position": (math.nan, 0, 0)},
    ],
)
def test_a_garbled_reading_that_parsed_is_dropped_and_its_neighbours_are_kept(garbled):
    readings = steady(range(60))
    sound = readings[:30] + readings[31:]
    readings[30] = readings[30]._replace(**garbled)
    screening, trusted = screened(readings)
    assert [t.reading for t in trusted] == sound
    assert screening.rejected == 1
    assert not any(t.restart for t in trusted)


def test_a_gap_is_counted_on_the_sample_after_it():
    _, trusted = screened(steady([*range(30), *range(500, 530)]))
    assert [t.missed for t in trusted] == [0] * 30 + [470] + [0] * 29


def test_a_restart_is_noticed_and_is_no_gap():
    _, trusted = screened(steady([*range(500, 530), *range(30)]))
    assert [t.restart for t in trusted] == [False] * 30 + [True] + [False] * 29
    assert not any(t.missed for t in trusted)
