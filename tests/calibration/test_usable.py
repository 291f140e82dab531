import pytest

from occamlab.calibration.usable import require_usable
from occamlab.records.calibrations import newest_calibration, save_calibration
from occamlab.records.study import init_study
from occamlab.rig.scene import Area
from occamlab.schema.errors import CalibrationError
from occamlab.schema.rig import RigSettings

REACH = Area(1.87, 20.44, 6.5)


def test_a_new_port_or_baud_rate_keeps_the_calibration(calibration):
    settings = RigSettings().changed({"device": {"port": "COM9", "baud": 230400}})
    assert require_usable(calibration, settings, REACH) is calibration


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"device": {"driver": "haply"}}, "driver was 'text-line' and is now 'haply'"),
        ({"device": {"text_line": {"unit_mm": 10}}}, "unit_mm was 1.0 and is now 10.0"),
        ({"device": {"text_line": {"columns": ["y", "x"]}}}, "columns was"),
        ({"display": {"kind": "openxr"}}, "display was 'openvr'"),
        ({"device": {"fit_limit_mm": 0.1}}, "fit_limit_mm is now 0.1"),
    ],
)
def test_other_hardware_or_a_tighter_limit_is_refused(calibration, changes, cause):
    with pytest.raises(CalibrationError, match=cause):
        require_usable(calibration, RigSettings().changed(changes), REACH)


def test_none_or_too_small_a_one_is_refused(calibration):
    with pytest.raises(CalibrationError, match="not been calibrated"):
        require_usable(None, RigSettings(), REACH)
    with pytest.raises(CalibrationError, match="only 50%"):
        require_usable(calibration, RigSettings(), Area(1.87, 20.44, 13))


def test_the_newest_counts_even_if_it_failed_and_kinds_are_separate(calibration, tmp_path):
    study = init_study(tmp_path)
    first = save_calibration(study.roster("real"), calibration)
    assert newest_calibration(study.roster("real")).model_dump() == calibration.model_dump()
    earlier = calibration.made.replace(year=2000)
    failed = calibration.model_copy(update={"failure": "Sloppy.", "made": earlier})
    assert save_calibration(study.roster("real"), failed) != first
    assert newest_calibration(study.roster("real")).failure == "Sloppy."
    assert newest_calibration(study.roster("pilot")) is None


def test_a_damaged_file_is_named_and_an_older_one_does_not_stand_in(calibration, tmp_path):
    roster = init_study(tmp_path).roster("real")
    save_calibration(roster, calibration)
    path = save_calibration(roster, calibration)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(CalibrationError, match=r"calibration-0002\.json is damaged"):
        newest_calibration(roster)
