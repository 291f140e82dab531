import numpy as np
import pandas as pd
import pingouin
import pytest

from occamlab.analysis.dimensions.inference import anova_2x2, paired_t_test


@pytest.fixture
def cells():
    """25 people, one of whom lacks a cell."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(25, 2, 2)) + rng.normal(size=(25, 1, 1)) + [[0.8, 0], [0.1, 0.2]]
    values[3, 0, 1] = np.nan
    return values


def test_the_anova_matches_pingouin(cells):
    index = pd.MultiIndex.from_product(
        [range(25), [0, 1], [0, 1]], names=["person", "model", "aim"]
    )
    table = pd.DataFrame({"value": cells.ravel()}, index).reset_index()
    expected = pingouin.rm_anova(
        table, dv="value", within=["model", "aim"], subject="person", effsize="np2"
    )
    anova = anova_2x2(cells)
    found = [
        (test.f, test.degrees_of_freedom, test.p_value, test.partial_eta_squared)
        for test in (anova.model, anova.manipulation, anova.interaction)
    ]
    np.testing.assert_allclose(found, expected[["F", "ddof2", "p_unc", "np2"]], rtol=1e-9)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_the_t_test_matches_pingouin(cells, alternative):
    helped, hurt = cells[:, 0].T
    expected = pingouin.ttest(helped, hurt, paired=True, alternative=alternative).iloc[0]
    test = paired_t_test(helped, hurt, alternative=alternative)
    assert (test.t, test.degrees_of_freedom, test.p_value) == pytest.approx(
        tuple(expected[["T", "dof", "p_val"]])
    )
    one_sample = pingouin.ttest(helped - hurt, 0).iloc[0]
    assert test.cohens_dz == pytest.approx(one_sample["cohen_d"])
    assert [test.difference.low, test.difference.high] == pytest.approx(
        one_sample["CI95"], abs=0.005
    )


def test_a_batch_gives_each_studys_own_result(cells):
    together = anova_2x2(np.stack([cells, cells[::-1] ** 2])).interaction.p_value
    assert together == pytest.approx([anova_2x2(c).interaction.p_value for c in (cells, cells**2)])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("differences", [[], [1.0], [np.nan, 2.0], [0.1, 0.1, 0.1]])
def test_what_cannot_be_tested_has_no_p_value(differences):
    assert np.isnan(paired_t_test(differences, 0.0).p_value)
