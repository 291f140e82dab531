import pytest

from occamlab.records.exclusions import Exclusion, read_exclusions
from occamlab.schema.errors import InputError


def read(folder, rows=None, name="exclusions.csv"):
    if rows is not None:
        (folder / name).write_text(f"Participant;Analysis;Reason\n{rows}", encoding="utf-8")
    return read_exclusions(
        folder, participants=["17", "007", "Zoë"], analyses=["figure3", "drawings"]
    )


def test_nobody_is_excluded_without_a_file(tmp_path):
    assert read(tmp_path).entries == ()


def test_exclusions_hold_per_analysis(tmp_path):
    exclusions = read(tmp_path, "007;Figure 3;asleep\nZOË;all;=left\n", "Exclusions.CSV")
    assert exclusions.entries == (
        Exclusion("007", "figure3", "asleep"),
        Exclusion("Zoë", "all", "=left"),
    )
    assert exclusions.excludes("007", "figure3")
    assert not exclusions.excludes("007", "drawings")
    assert exclusions.excludes("zoë", "drawings")
    assert not exclusions.excludes("17", "figure3")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("7;all;asleep", "row 2: there is no participant '7'; the nearest is '007'"),
        ("Zoe;all;asleep", "the nearest is 'Zoë'"),
        ("007;drawing;asleep", "no analysis 'drawing'; the nearest is 'drawings'"),
        ("007;all;", "no reason"),
    ],
)
def test_a_mistake_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, row)


def test_no_exclusions_file_is_passed_over(tmp_path):
    with pytest.raises(InputError, match=r"Save it as \.xlsx"):
        read(tmp_path, "", "exclusions.ods")
    with pytest.raises(InputError, match=r"exclusions\.csv and exclusions\.ods"):
        read(tmp_path, "")
