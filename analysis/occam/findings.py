"""From the main experiment, the control or both, to everything that `analyze` writes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from ...schema.errors import InputError
from ...schema.occam import OccamProtocol
from ...schema.progress import Track, untracked
from ..report.apparatus import describe_apparatus
from ..report.contents import Analysis, Report, Section
from ..report.wording import counted, people
from ..sources import StudySource
from .dataset import Experiment
from .estimates import Estimates, estimate
from .methods import ANALYSIS_METHODS, describe_protocol
from .sections.choices import classification_blocks, fit_blocks, further_blocks, razor_blocks
from .sections.curves import drawing_blocks, stimulus_blocks
from .study import read_experiment
from .verdicts import state_findings

_SECTIONS = {
    "Occam's razor": razor_blocks,
    "Classification": classification_blocks,
    "Individual fits": fit_blocks,
    "Beyond the paper": further_blocks,
    "Drawings": drawing_blocks,
    "Stimuli": stimulus_blocks,
}


def analyze_studies(sources: Sequence[StudySource], *, track: Track = untracked) -> Analysis:
    """Of study folders: at most one of the main protocol and one of the control."""
    names = [source.protocol.name for source in sources]
    if len(set(names)) < len(names):
        raise InputError(
            "Two of the sources follow the same protocol. Analyse one main study and one control"
            " at a time."
        )
    experiments, methods = [], []
    for source in sorted(sources, key=lambda source: source.protocol.name):
        assert isinstance(source.protocol, OccamProtocol)
        experiment, rigs = read_experiment(source, track=track)
        experiments.append(experiment)
        protocol = describe_protocol(source.protocol, experiment)
        methods.append(f"{protocol} {describe_apparatus(rigs, source.kind)}")
    analysis = analyze_experiments(experiments, track=track)
    return replace(analysis, methods=[*methods, *analysis.methods])


def analyze_experiments(experiments: Iterable[Experiment], *, track: Track = untracked) -> Analysis:
    """Of experiments in memory: the main one, the control, or one of each."""
    found = {experiment.name: estimate(experiment, track=track) for experiment in experiments}
    ordered = [found[name] for name in ("main", "control") if name in found]
    sections = [
        Section(f"{title}: control" if estimates.experiment.control else title, blocks)
        for title, build in _SECTIONS.items()
        for estimates in ordered
        if (blocks := list(build(estimates)))
    ]
    report = Report(
        title="Occam's razor in drawing",
        kind=ordered[0].experiment.kind,
        summary=" ".join(map(_summary, ordered)),
        findings=state_findings(found.get("main"), found.get("control")),
        sections=sections,
    )
    trials = pd.concat([e.trials.assign(experiment=e.experiment.name) for e in ordered])
    return Analysis(
        report=report,
        trials=trials[["experiment", *trials.columns.drop("experiment")]].reset_index(drop=True),
        results={
            name: _results(found[name]) if name in found else None for name in ("main", "control")
        },
        methods=[ANALYSIS_METHODS],
    )


def _summary(estimates: Estimates) -> str:
    sessions = estimates.sessions
    unfinished = int((~sessions["complete"]).sum())
    return (
        f"{estimates.experiment.name.capitalize()} experiment:"
        f" {people(sessions['participant'].nunique())}, {counted(len(sessions), 'session')}"
        + (f" ({unfinished} unfinished)" if unfinished else "")
        + f", {counted(len(estimates.trials), 'trial')}."
    )


def _results(estimates: Estimates) -> dict[str, object]:
    models, drawings = estimates.experiment.design.models, estimates.drawings
    return {
        "simpler_model": models.simpler,
        "complexity_difference": models.complexity_difference,
        "sessions": estimates.sessions,
        "equal_error": estimates.equal_error,
        "equal_evidence": estimates.equal_evidence,
        "sensitivity": estimates.sensitivity,
        "comparisons": estimates.comparisons,
        "drawings": drawings
        and {
            "high_frequencies": drawings.high_frequencies().reset_index(),
            "length_scales": drawings.length_scales,
            "kernels": drawings.kernels,
            "likelihood_peaks": drawings.likelihood_peaks(),
        },
    }
