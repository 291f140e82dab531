"""The findings in plain words, beside those of Genewein & Braun (2014)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...schema.occam import MODELS
from ..report.contents import Finding
from ..report.wording import cell, counted, listed, number, p_value, people
from ..statistics import SIGNIFICANCE, sign_test
from .choice_models import UNDECIDED
from .drawings import DrawingResults
from .estimates import Estimates
from .reliability import MIN_ACCURACY, MIN_CUED
from .sensitivity import MIN_PROBES

_RAZOR = {
    "main": (
        "When both models fit equally well, is the simpler one preferred?",
        "Yes, at all three levels (sign test, p < 0.001). The authors' poster shows a mean P(M1)"
        " of about 0.97, 0.94 and 0.82 at levels 2.5, 3.5 and 4.5.",
    ),
    "control": (
        "Is the simpler model preferred in the control too?",
        "Yes, at all three levels, though there it is the wigglier (sign test, p < 0.001, which"
        " ten people can reach only one-sided).",
    ),
}
_LINES = {
    "main": "A slope of 1 lay in everyone's interval, and an intercept of 0 in all but one.",
    "control": "A slope of 1 lay in everyone's interval, and an intercept of 0 in 5 of 10.",
}
_NEW = "Not in the paper."


def state_findings(main: Estimates | None, control: Estimates | None) -> list[Finding]:
    """The paper's test first, then everything that bears on it."""
    findings = [
        Finding(question, _razor(estimates) if estimates else _absent(name), published)
        for (name, (question, published)), estimates in zip(
            _RAZOR.items(), (main, control), strict=True
        )
    ]
    for estimates in filter(None, (main, control)):
        where = "In the control, " if estimates.experiment.control else ""
        for question, answer, published in _details(estimates):
            question = where + question if where else question[0].upper() + question[1:]
            findings.append(Finding(question, answer, published))
    return findings


def _details(estimates: Estimates) -> Iterator[tuple[str, str, str]]:
    control = estimates.experiment.control
    if (estimates.sessions["task"] == "drawing").any():
        yield "can choices be read from the drawings?", _classification(estimates), ""
    yield (
        "how closely do choices follow the Bayes factor?",
        _sensitivity(estimates),
        _LINES[estimates.experiment.name],
    )
    if not estimates.comparisons.empty:
        yield (
            "does the task, or the order of the tasks, matter?",
            _comparisons(estimates.comparisons),
            "" if control else "Clicking left the preference unaltered, and the groups were alike.",
        )
    if estimates.equal_evidence:
        yield (
            "are equal-evidence probes answered as a Bayesian would?",
            _indifference(estimates),
            _NEW,
        )
    if estimates.sensitivity:
        yield (
            "which choice model suits people best?",
            _best(estimates.sensitivity.best_models),
            _NEW,
        )
    if estimates.drawings:
        yield (
            "do the drawings look like the two models?",
            _drawings(estimates, estimates.drawings),
            ""
            if control
            else "M2 drawings had more high frequencies, length scales roughly matched the true"
            " ones, and the squared-exponential kernel won for everyone.",
        )


def _absent(name: str) -> str:
    figure = 2 if name == "main" else 3
    return f"The {name} experiment is not among the sources, so there is no Figure {figure}."


def _razor(estimates: Estimates) -> str:
    unread = estimates.sessions[~estimates.sessions["usable"]]
    caveat = ""
    if len(unread):
        why = " or ".join(sorted(set(unread["status"])))
        caveat = f" Left out: the drawings of {people(len(unread))} ({why})."
    if estimates.equal_error is None:
        return f"No conclusion: there is no usable equal-error probe.{caveat}"
    tests, simpler = estimates.equal_error.tests, estimates.experiment.design.models.simpler
    overall, levels = tests.iloc[0], tests.query("task == 'all' and level != 'all'")
    tasks = tests.query("task != 'all' and level == 'all'")
    verdict = {
        simpler: "Yes",
        "none found": "No preference was found",
        "too few people": "Too few people to tell",
    }.get(overall["preference"], "No, the more complex model was preferred")
    if len(tasks) == 1 and len(unread):
        verdict = f"From {tasks['task'].iloc[0]} alone: {verdict.lower()}"
    each = [f"{row['task']} ({_tally(row, simpler)})" for _, row in tasks.iterrows()]
    return (
        f"{verdict}. {overall[f'toward_{simpler.lower()}']} of {people(overall['people'])} leant"
        f" toward the simpler model, {simpler} (two-sided sign test,"
        f" {p_value(overall['p_two_sided'])}). Mean P(M1) was"
        f" {listed(f'{p:.2f}' for p in levels['mean_p_m1'])} at fit error"
        f" {listed(levels['level'])}, with {_each_level(levels['p_two_sided'])}."
        + (f" By task: {listed(each)}." if len(each) > 1 else "")
        + caveat
    )


def _each_level(p_values: pd.Series) -> str:
    texts = [p_value(p) for p in p_values]
    return f"{texts[0]} at each" if len(texts) > 1 == len(set(texts)) else listed(texts)


def _tally(test: pd.Series, model: str) -> str:
    return f"{test[f'toward_{model.lower()}']} of {test['people']}, {p_value(test['p_two_sided'])}"


def _classification(estimates: Estimates) -> str:
    drawn = estimates.sessions.query("task == 'drawing'")
    count = (
        drawn["status"]
        .value_counts()
        .reindex(["classified", "unclassifiable", "too few cued trials"], fill_value=0)
    )
    good, bad, short = count.tolist()
    sentences = ["No." if bad else "Too early to tell."]
    if good:
        used = drawn[drawn["usable"]]
        m1, m2 = (used[f"right_{m}"].sum() / used[f"cued_{m}"].sum() for m in ("m1", "m2"))
        sentences = [
            f"For {good} of {people(len(drawn))}. Their cued drawings were classified right"
            f" {m1:.1%} of the time for M1 and {m2:.1%} for M2, cross-validated."
        ]
    if bad:
        sentences.append(
            f"The drawings of {people(bad)} are unclassifiable: under {MIN_ACCURACY:.0%} of one"
            " model's cued trials came out right, so no conclusion is drawn from their probes."
        )
    if short:
        sentences.append(
            f"The drawings of {people(short)} have too few cued trials to check the classifier"
            f" (it needs {MIN_CUED} of each model), so no conclusion is drawn from their probes."
        )
    return " ".join(sentences)


def _sensitivity(estimates: Estimates) -> str:
    if (fits := estimates.sensitivity) is None:
        return f"No conclusion: no session has the {MIN_PROBES} usable probes that a fit needs."
    alphas, sentences = fits.alphas, []
    known = alphas.dropna(subset="alpha")
    if len(known):
        medians = [
            f"{cell(table['alpha'].median())} for {task}"
            + (f" ({cell(table['uncorrected'].median())} uncorrected)" if task == "drawing" else "")
            for task, table in known.groupby("task")
        ]
        sentences.append(f"The median α was {listed(medians)}. At 1, choices match the posterior.")
    lines = fits.regressions.dropna(subset="slope_low")
    if len(lines):
        slopes = ((lines["slope_low"] <= 1) & (lines["slope_high"] >= 1)).sum()
        intercepts = ((lines["intercept_low"] <= 0) & (lines["intercept_high"] >= 0)).sum()
        sentences.append(
            f"Of {counted(len(lines), 'session')}, a slope of 1 lay within the 95% interval in"
            f" {slopes} and an intercept of 0 in {intercepts}. That check is weak, since those who"
            " go by fit alone pass it too; the choice models are the sharper one."
        )
    if steps := int(np.isinf(alphas["alpha"]).sum()):
        sentences.append(f"In {counted(steps, 'session')} a step fitted best, so α is infinite.")
    if unknown := len(alphas) - len(known):
        sentences.append(
            f"In {counted(unknown, 'session')} the choice never varied or said nothing of α."
        )
    return " ".join(sentences)


def _comparisons(comparisons: pd.DataFrame) -> str:
    def described(rows: pd.DataFrame) -> str:
        return "; ".join(
            f"{row['comparison']}, {row['measure']} {number(row['median_first'])} against"
            f" {number(row['median_second'])} ({p_value(row['p_two_sided'])})"
            for _, row in rows.iterrows()
        )

    able = comparisons[comparisons["least_possible_p"] < SIGNIFICANCE / len(comparisons)]
    if able.empty:
        return "Too few people to tell."
    tests = f"{counted(len(able), 'test')} at p < {SIGNIFICANCE / len(able):.2g} (Bonferroni)"
    if len(found := able[able["p_two_sided"] < SIGNIFICANCE / len(able)]):
        return f"{len(found)} of {tests} found a difference: {described(found)}."
    return (
        f"No difference was found in {tests} of {listed(able['comparison'].unique())}. The"
        f" smallest was {p_value(able['p_two_sided'].min())}. This does not rule one out."
    )


def _indifference(estimates: Estimates) -> str:
    assert estimates.equal_evidence is not None
    test = estimates.equal_evidence.tests.iloc[0]
    verdict = {
        "none found": "No departure was found",
        "too few people": "Too few people to tell",
    }.get(test["preference"], f"No, people leant toward {test['preference']}")
    return (
        f"{verdict}. Mean P(M1) was {test['mean_p_m1']:.2f}, where a Bayesian's would be"
        f" {test['expected']:.2f}; {test['toward_m1']} of {people(test['people'])} were above that"
        f" and {test['toward_m2']} below (two-sided sign test, {p_value(test['p_two_sided'])})."
    )


def _best(best_models: pd.DataFrame) -> str:
    counts = best_models["best"].value_counts()
    return (
        "By BIC: "
        + listed(
            f"{'no clear winner' if model == UNDECIDED else f'“{model}”'} for {people(count)}"
            for model, count in counts.items()
        )
        + "."
    )


def _drawings(estimates: Estimates, drawings: DrawingResults) -> str:
    design, high = estimates.experiment.design, drawings.high_frequencies()
    test = sign_test(high["M2"], high["M1"])
    late = drawings.length_scales.query("source == 'late'").groupby("cue")["length_scale"].median()
    wins = (drawings.kernels.groupby("participant")["advantage"].min() > 0).sum()
    return (
        f"M2 drawings had more high frequencies for {test.above} of {people(len(high))} (two-sided"
        f" sign test, {p_value(float(test.p_value))}). Late in the session, median length scales"
        f" were {listed(number(late[model]) for model in MODELS)} {design.unit}, against the true"
        f" {listed(number(design[model].length_scale) for model in MODELS)}. The"
        f" squared-exponential kernel beat the neural-network one under both cues for"
        f" {people(wins)}."
    )
