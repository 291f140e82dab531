"""From the main experiment, the control or both, to everything that `analyze` writes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from operator import itemgetter

import pandas as pd

from ...schema.cores import meanwhile
from ...schema.occam import OccamProtocol
from ...schema.progress import Track, untracked
from ...schema.session import SessionKind
from ..report.apparatus import describe_apparatus
from ..report.contents import Analysis, Report, Section
from ..report.wording import counted, people
from ..sources import StudyData
from .checks import preference_by_condition
from .dataset import Experiment
from .estimates import Estimates, estimate
from .methods import describe_analysis, describe_protocol
from .population import ENTRIES, Population, fit_population
from .sections.choices import fit_blocks, razor_blocks, reading_blocks, time_blocks
from .sections.curves import drawing_blocks, stimulus_blocks
from .sections.population import opening_blocks, population_blocks
from .study import read_experiment
from .verdicts import state_findings

_SECTIONS = {
    "The paper's figure": razor_blocks,
    "Reading the drawings": reading_blocks,
    "Response times": time_blocks,
    "The paper's fits": fit_blocks,
    "Drawings": drawing_blocks,
    "Stimuli": stimulus_blocks,
}


def analyze_studies(data: StudyData[OccamProtocol]) -> Analysis:
    """Of any number of main studies and controls, whose people are taken to be one population."""
    sources, track, experiments, methods = data.sources, data.track, [], []
    controls = [source.protocol.name == "occam-control" for source in sources]
    for source, control in zip(sources, controls, strict=True):
        experiment, rigs = read_experiment(source, track=track)
        if controls.count(control) > 1:
            label = f"{source.name} (folder)" if source.name in ("main", "control") else source.name
            experiment = replace(experiment, label=label, study=source.folder_name)
        experiments.append(experiment)
        protocol = describe_protocol(source.protocol, experiment)
        methods.append(f"{protocol} {describe_apparatus(rigs, source.kind)}")
    methods = [text for _, text in sorted(zip(controls, methods, strict=True), key=itemgetter(0))]
    analysis = analyze_experiments(experiments, seed=data.seed, track=track)
    return replace(analysis, methods=[*methods, *analysis.methods])


def analyze_experiments(
    experiments: Iterable[Experiment], *, seed: int = 0, track: Track = untracked
) -> Analysis:
    """Of experiments in memory, each with a name of its own."""
    ordered = [estimate(e, track=track) for e in sorted(experiments, key=lambda e: e.control)]
    found = {estimates.experiment.name: estimates for estimates in ordered}
    kind = ordered[0].experiment.kind
    with meanwhile(partial(fit_population, *(e.probes for e in ordered), seed=seed)) as fitted:
        sections = [
            Section(title if name == "main" else f"{title}: {name}", blocks)
            for title, build in _SECTIONS.items()
            for name, estimates in found.items()
            if (blocks := list(build(estimates)))
        ]
        (population,) = (wait() for wait in track([fitted], "Fitting the population"))
    if population:
        sections.insert(0, Section("The population", [*population_blocks(ordered, population)]))
    report = Report(
        title="Occam's razor in drawing",
        kind=kind,
        summary=" ".join(map(_summary, ordered)),
        findings=state_findings(ordered, population),
        opening=opening_blocks(ordered, population),
        sections=sections,
    )
    trials = pd.concat([e.trials.assign(experiment=e.experiment.name) for e in ordered])
    return Analysis(
        report=report,
        trials=trials[["experiment", *trials.columns.drop("experiment")]].reset_index(drop=True),
        results={
            "population": {name: population and population.estimate(name) for name in ENTRIES},
            "population_fit": population and _fit(population, seed),
            **{
                name: _results(found[name]) if name in found else None
                for name in ("main", "control")
            },
            "studies": {name: _results(e) for name, e in found.items() if e.experiment.label},
        },
        methods=describe_analysis(population),
        files={"posterior.nc": _draws(population, kind, seed)} if population else {},
    )


def _fit(population: Population, seed: int) -> dict[str, object]:
    converged = population.posterior.converged
    return {
        "converged": converged,
        "seed": seed,
        "control_p_simpler": population.estimate("control_p_simpler"),
        "people": population.people if converged else None,
        "conditions": preference_by_condition(population) if converged else None,
        "diagnostics": population.posterior.diagnostics,
    }


def _draws(population: Population, kind: SessionKind, seed: int) -> bytes:
    people = population.cohort.people
    names = (people["experiment"] + " " + people["participant"]).tolist()
    return population.posterior.to_netcdf(names, {"data": kind, "seed": str(seed)})


def _summary(estimates: Estimates) -> str:
    sessions = estimates.sessions
    unfinished = int((~sessions["complete"]).sum())
    return (
        f"{estimates.experiment.title}:"
        f" {people(sessions['participant'].nunique())}, {counted(len(sessions), 'session')}"
        + (f" ({unfinished} unfinished)" if unfinished else "")
        + f", {counted(len(estimates.trials), 'trial')}."
        + ("" if estimates.plain else " Its design is not the paper's.")
    )


def _results(estimates: Estimates) -> dict[str, object]:
    drawings = estimates.drawings
    return {
        "simpler_model": estimates.simpler,
        "complexity_difference": estimates.conditions["complexity_difference"].mean(),
        "conditions": estimates.conditions,
        "sessions": estimates.sessions,
        "flaws": estimates.flaws,
        "equal_error": estimates.equal_error,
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
