"""The Methods, written from the protocol that the sessions froze."""

from ...schema.occam import CurveSettings, OccamProtocol
from ..report.wording import counted, listed, number, people
from .dataset import Experiment
from .reliability import MIN_ACCURACY, MIN_CUED
from .sensitivity import MIN_PROBES

_GIVEN = {
    "start-and-end": "given the start and the end",
    "start": "given the start",
    "none": "without conditioning on the start or the end",
}

ANALYSIS_METHODS = (
    "Analysis. Each trace was resampled at the path's points where it last passed them going"
    " forward. A drawing was assigned to the model under which its departure from that model's"
    " posterior mean was likelier; the evidence of the dots did not enter. The departure's"
    " covariance was a multiple of the posterior's plus five motor-noise terms, fitted to each"
    " person's cued trials. A person's drawings were used only with at least"
    f" {MIN_CUED} cued trials of each model and {MIN_ACCURACY:.0%} five-fold cross-validated"
    " accuracy on each. Preferences were tested across people by two-sided sign tests, against the"
    " rate that each person's misclassification alone would give: their cued error rates, moved by"
    " the change in errors when their cued departures were laid over the probes. Proportions are"
    " medians and 95% intervals of Beta posteriors under a uniform prior. In each session with at"
    f" least {MIN_PROBES} probes, P(M1) = 1 / (1 + exp(−α · log Bayes factor)) was fitted by"
    " maximum likelihood, with the cued error rates in the likelihood."
)


def describe_protocol(protocol: OccamProtocol, experiment: Experiment) -> str:
    """A paragraph on who did what."""
    x, mix, scale = protocol.path_x, protocol.trials, protocol.scale
    models = experiment.design.models
    trials = [
        counted(mix.standard, "more cued trial"),
        f"{counted(mix.equal_error, 'equal-error probe')} (fit error"
        f" {listed(map(number, mix.error_levels))})",
        f"{counted(mix.equal_evidence, 'equal-evidence probe')} (log Bayes factor"
        f" {number(mix.target_log_bayes_factor)})",
        counted(mix.general, "general probe"),
    ]
    return (
        f"{experiment.name.capitalize()} experiment. {_cohort(experiment)} Each trial showed"
        f" {len(protocol.dot_x)} noisy dots between a start and an end {number(x[-1] - x[0])} cm"
        f" ahead of it, whose lateral position had an SD of"
        f" {number(scale * protocol.geometry.end_sd_cm)} cm. The models were Gaussian processes"
        f" with squared-exponential kernels. M1 had {_model(protocol.m1, scale)}; M2 had"
        f" {_model(protocol.m2, scale)}. Evidence was computed {_GIVEN[protocol.conditioning]}."
        f" M2's complexity less M1's was {number(models.complexity_difference)}, so"
        f" {models.simpler} was the simpler. After {counted(mix.practice, 'practice trial')}, a"
        f" session had {counted(mix.training, 'cued trial')} and then, shuffled, {listed(trials)}."
        " Only cued trials revealed the true curve."
    )


def _cohort(experiment: Experiment) -> str:
    group_of = {session.participant: session.group for session in experiment.sessions}
    orders = [
        f"{[*group_of.values()].count(group)} assigned to {' then '.join(tasks)}"
        for group, tasks in experiment.groups.items()
    ]
    who = {
        "real": people(len(group_of)),
        "pilot": counted(len(group_of), "pilot participant"),
        "simulated": counted(len(group_of), "simulated participant"),
    }[experiment.kind]
    complete = sum(session.complete for session in experiment.sessions)
    return (
        f"The data are from {who}, {listed(orders)}, in"
        f" {counted(len(experiment.sessions), 'session')} ({complete} complete)."
    )


def _model(model: CurveSettings, scale: float) -> str:
    mean = "a zero mean"
    if model.mean_amplitude_cm:
        mean = (
            f"a sine-shaped mean (amplitude {number(scale * model.mean_amplitude_cm)} cm,"
            f" wavelength {number(scale * model.mean_wavelength_cm)} cm)"
        )
    return (
        f"a length scale of {number(scale * model.length_scale_cm)} cm, a signal SD of"
        f" {number(scale * model.signal_sd_cm)} cm, a noise SD of"
        f" {number(scale * model.noise_sd_cm)} cm and {mean}"
    )
