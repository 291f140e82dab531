"""The report's sections on what people chose."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from ...report.contents import Block, Plot, Table
from ...report.style import title_panel
from ...report.wording import number
from ..choice_models import DECISIVE_BIC
from ..estimates import Estimates
from ..plots import people
from ..plots.razor import draw_razor_figure
from ..reliability import MIN_ACCURACY, MIN_CUED
from ..sensitivity import MIN_PROBES

_TESTS_NOTE = (
    "Each person's count is compared, to half a trial, with the expected one; whoever ties counts"
    " for neither side. The preference is that of the two-sided test at 0.05. The mean is over"
    " trials, so that a session that has only just begun does not skew it."
)


def razor_blocks(estimates: Estimates) -> Iterator[Block]:
    """Figure 2 or Figure 3."""
    experiment = estimates.experiment
    models, figure = experiment.design.models, 3 if experiment.control else 2
    sessions = max(map(len, experiment.groups.values()))
    tables = []
    if preference := estimates.equal_error:
        note = "Expected is the P(M1) that misclassification alone would give."
        tables.append(Table("Equal-error choices of each person", preference.counts, note))
    if fits := estimates.sensitivity:
        note = "Expected is the mean predicted P(M1) in the bin. An empty bin has no row."
        tables.append(Table("Pooled bins", fits.pooled_bins, note))
        tables.append(Table("Each person's bins", fits.bins, note))
    yield Plot(
        f"Figure {figure}",
        f"{models.simpler} is the simpler model, by {number(abs(models.complexity_difference))}"
        " in log evidence. Left: P(M1) on probes that both models fit equally well. A bar is one"
        " person at one level, over all their usable sessions (sorted by height in groups of more"
        " than 12); the dashed line is indifference. Right: observed P(M1) on all probes, in five"
        " equal bins of what each person's α predicts. Circles are people, the thick line is"
        " their pooled data, and the diagonal is perfect agreement. Values are medians of Beta"
        " posteriors, with 95% intervals.",
        partial(draw_razor_figure, estimates),
        size=(3.0 + 2.1 * sessions, 0.2 + 2.2 * len(experiment.groups)),
        tables=tables,
        file_stem=f"figure{figure}",
    )
    if preference:
        tests = preference.tests
        if tests["task"].nunique() == 2:  # "all" is then just the one task again
            tests = tests.query("task != 'all'")
        yield Table("Sign tests on equal-error probes", tests, _TESTS_NOTE)
    if not estimates.comparisons.empty:
        note = (
            "P(M1) and α are corrected for misclassification. Tasks are compared within people;"
            " groups by each person's mean over their sessions."
        )
        yield Table(
            "Drawing against clicking, and group against group", estimates.comparisons, note
        )
    if len(clicked := estimates.sessions.query("task == 'clicking'")):
        cued = clicked[["participant", "right_m1", "cued_m1", "right_m2", "cued_m2"]]
        yield Table("Cued trials on which the cued model was clicked", cued, folded=True)


def classification_blocks(estimates: Estimates) -> Iterator[Block]:
    if len(drawn := estimates.sessions.query("task == 'drawing'")):
        yield Plot(
            "Accuracy of the classifier",
            "Cued drawings that were classified as their cue, five-fold cross-validated, with"
            f" exact 95% intervals. A person's probes are used only with {MIN_CUED} cued trials of"
            f" each model and {MIN_ACCURACY:.0%} (dashed) right on each. Someone who draws one"
            " in-between length scale whatever the cue would otherwise seem to prefer M1.",
            lambda figure: people.plot_classification(estimates, figure.add_subplot()),
            tables=[Table("Accuracy by cue", people.cued_accuracy(estimates))],
        )
        note = (
            "Right and cued count the trials with each cue. Unreadable traces span under half of"
            " the path. Error rates add a tenth of a trial to each outcome. Gamma is near 1 for"
            " someone who draws samples of the posterior, and near 0 for someone who draws its"
            f" mean. Motor SD is in {estimates.experiment.design.unit}."
        )
        hidden = ["session", "group", "task", "trials", "complete", "usable"]
        yield Table("Each person's classifier", drawn.drop(columns=hidden), note)


def fit_blocks(estimates: Estimates) -> Iterator[Block]:
    """The paper's S6 and S7, or S8 and S9, and its tables of α."""
    if (fits := estimates.sensitivity) is None:
        yield f"No session has the {MIN_PROBES} usable probes that a fit needs."
        return
    first = 8 if estimates.experiment.control else 6
    rows, columns = people.grid_shape(fits.bins["participant"].nunique())
    yield Plot(
        f"Individual fits (the paper's Figure S{first})",
        "Observed against predicted P(M1), from 0 to 1 in each square, with 95% intervals.",
        lambda figure: people.plot_individual_fits(estimates, figure.add_subplot()),
        size=(7.2, 0.85 + 7.5 * rows / columns),
        tables=[Table("Each person's bins", fits.bins)],
    )
    note = (
        "Alpha has the session's misclassification rates in its likelihood; uncorrected does not."
        f" Sessions with fewer than {MIN_PROBES} usable probes are not fitted."
    )
    yield Table(
        "α of each session, with 95% intervals",
        fits.alphas.drop(columns="group"),
        note,
        folded=True,
    )
    yield Plot(
        f"Sensitivity, slope and intercept (the paper's Figure S{first + 1})",
        "(a) α. (b, c) The least-squares line through each session's bins, whose ideal is dashed."
        " Bars are 95% intervals, which a line has only with three bins or more; arrowheads lie"
        " off the scale. With five points this is a weak test; the choice models are sharper.",
        partial(_draw_fits, estimates),
        size=(7.2, 2.8) if len(fits.best_models) <= 14 else (7.2, 6.4),
        tables=[Table("Regressions", fits.regressions)],
    )


def further_blocks(estimates: Estimates) -> Iterator[Block]:
    """Equal-evidence probes and choice models, which the paper does not have."""
    fits, preference = estimates.sensitivity, estimates.equal_evidence
    tables = []
    if preference:
        tables += [
            Table("Equal-evidence choices of each session", preference.counts),
            Table("Their sign tests", preference.tests.query("level == 'all'"), _TESTS_NOTE),
        ]
    if fits:
        tables += [
            Table("Each person's BIC above their best", fits.best_models),
            Table("Each session's BIC and parameters", fits.model_fits.drop(columns="group")),
        ]
    if not tables:
        return
    yield Plot(
        "Equal-evidence probes, and choice models",
        "(a) Here fit and complexity add up to a set Bayes factor, and the dashed line is what a"
        " Bayesian would do. Someone who goes by fit alone leans toward the more complex model, and"
        " someone who likes smooth curves toward the smoother one. (b) “Bayesian” follows the log"
        " Bayes factor and “fit only” the difference in fit errors. “Weight or bias” and “lapse”"
        " each add one parameter to the Bayesian; “ignores dots” is a fixed P(M1). Each session has"
        " its own parameters, a person's BICs are summed, and the winner must lead by"
        f" {DECISIVE_BIC:g}.",
        partial(_draw_further, estimates),
        size=(7.2, 2.6),
        tables=tables,
    )
    yield _confounds(estimates)


def _confounds(estimates: Estimates) -> str:
    difference = estimates.experiment.design.models.complexity_difference
    text = (
        "This protocol cannot tell a weight on complexity from a bias toward one model. The"
        f" difference in complexity is {number(difference)} on every trial, so the two are the"
        " same thing, and are fitted as one model. Only a second protocol, in which the other"
        " model is the simpler, can separate them."
    )
    if np.ptp(estimates.trials.query("kind != 'standard'")["log_bayes_factor"]) < 1e-6:
        text += " And as every probe has the same Bayes factor, it cannot tell whether dots matter."
    if abs(difference) < 0.2:
        text += " A difference so small also leaves “Bayesian” and “fit only” nearly the same."
    return text


def _draw_further(estimates: Estimates, figure: Figure) -> None:
    probes, models = figure.subplots(1, 2, width_ratios=[5, 2])
    title_panel(people.plot_equal_evidence(estimates, probes), "a", "Equal-evidence probes")
    title_panel(people.plot_choice_models(estimates, models), "b", "Choice models")


def _draw_fits(estimates: Estimates, figure: Figure) -> None:
    width, height = figure.get_size_inches()
    alphas, slopes, intercepts = figure.subplots(*((1, 3) if width > 2 * height else (3, 1)))
    title_panel(people.plot_alphas(estimates, alphas), "a")
    title_panel(people.plot_regression(estimates, "slope", slopes), "b")
    title_panel(people.plot_regression(estimates, "intercept", intercepts), "c")
