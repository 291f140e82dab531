"""The report's account of the learners: their comparison, parameters, checks and Fig. 1C."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ...learners.catalogue import find_learner
from ...schema.choices import Choices
from ...schema.dimensions import DimensionsProtocol
from ...schema.progress import Track
from ...schema.session import SessionKind
from ..hierarchy.posterior import LEAST_ESS, MOST_R_HAT
from ..report.contents import Block, Finding, Plot, Section, Table
from ..report.wording import listed
from . import learner_findings as verdicts
from .comparison import Comparison, compare_learners, with_kernels
from .free_play import GAMES, FreePlay, play_freely
from .learner_plots import draw_comparison, draw_free_play, draw_parameters, panel_grid
from .plots import draw_figure1c, plot_held_out
from .population import LEAST_PEOPLE, Population, fit_each_population
from .prediction import Prediction, predict_manipulation
from .reaction_times import reaction_time_block, tabulate_reaction_times

FIT_NOTE = (
    "A dash stands for a value that the choices do not determine, or that the learner lacks. A fit"
    " is undetermined if it does not beat guessing."
)


@dataclass(frozen=True, eq=False)
class Models:
    protocol: DimensionsProtocol
    kind: SessionKind
    comparison: Comparison
    prediction: Prediction
    populations: list[Population]
    """Of the protocol's two learners. Empty with too few people."""
    free_play: FreePlay | None
    """None, like `reaction_times`, if nobody has enough choices."""
    reaction_times: pd.DataFrame | None

    def results(self) -> dict[str, object]:
        comparison, populations = self.comparison, self.populations
        return {
            "fits": comparison.fit_table(),
            "left_out_of_comparison": list(comparison.left_out),
            "held_out_test": comparison.test(*self.protocol.learners),
            "selection": comparison.selection if comparison.people else None,
            "family_selection": comparison.families if comparison.people else None,
            "populations": self._summary() if populations else None,
            "population_people": self._people() if populations else None,
            "free_play": self.free_play and self.free_play.table(),
            "reaction_times": self.reaction_times,
            "figure1c": self.prediction.table(),
        }

    def files(self) -> dict[str, bytes]:
        return {
            f"posterior-{each.learner.name}.nc": each.posterior.to_netcdf(
                each.participants, {"data": self.kind}
            )
            for each in self.populations
        }

    def findings(self) -> list[Finding]:
        comparison, pair = self.comparison, self.protocol.learners
        if not self.free_play:
            return [verdicts.pair_finding(comparison, *pair)]
        return [
            verdicts.pair_finding(comparison, *pair),
            *verdicts.habit_findings(comparison, *pair),
            *verdicts.selection_findings(comparison),
            verdicts.free_play_finding(self.free_play, pair),
        ]

    def sections(self, *tables: Table) -> list[Section]:
        fits = Table("Maximum-likelihood fits", self.comparison.fit_table(), FIT_NOTE, folded=True)
        checks: list[Block] = []
        if self.free_play and self.reaction_times is not None:
            times = reaction_time_block(self.reaction_times, self.protocol.learners[0])
            checks = [self._free_play(self.free_play), times]
        return [
            Section("Comparing the learners", self._comparison()),
            Section("The learners' parameters", [*self._parameters(), fits, *tables]),
            Section("What the learners predict", [*checks, self._figure1c()]),
        ]

    @property
    def _labels(self) -> list[str]:
        return [learner.label for learner in map(find_learner, self.protocol.learners)]

    def _summary(self) -> pd.DataFrame:
        return pd.concat([each.summary() for each in self.populations], ignore_index=True)

    def _people(self) -> pd.DataFrame:
        return pd.concat([each.people() for each in self.populations], ignore_index=True)

    def _comparison(self) -> list[Block]:
        comparison, labels = self.comparison, self._labels
        blocks: list[Block] = [*filter(None, [comparison.describe_left_out()])]
        if not comparison.people:
            return blocks or ["Everyone is excluded."]
        pair = np.exp(comparison.each_trial[list(self.protocol.learners)].to_numpy())
        tables = [Table("Random-effects selection", comparison.selection)]
        held_out = Plot(
            "Held-out likelihood",
            "Each circle is a person: the geometric mean of the probability given to their choices,"
            " in odd games by a fit to the even ones and the reverse. Above the line, the"
            f" {labels[0]} model predicts better.",
            lambda figure: plot_held_out(pair, labels, self.kind, ax=figure.add_subplot()),
            size=(3.6, 3.2),
            tables=tables if len(comparison.learners) == 2 else (),
        )
        if len(comparison.learners) == 2:
            more = (
                "People's data would also be fitted by the protocol's rivals, and by every learner"
                " with a choice kernel. “occamlab fit learners --compare” does that for these."
            )
            return [*blocks, held_out, more]
        everyone = Plot(
            "All the learners",
            "(A) Held-out likelihood: dots are people, diamonds their means, the line chance."
            " (B) The share of the population expected to follow each learner. (C) The probability"
            " that it is the commonest, protected against the chance that all are equally common. A"
            " learner and its kernel split their people here; the verdict takes them as one.",
            partial(draw_comparison, comparison=comparison),
            size=(7.2, 1 + 0.24 * len(comparison.learners)),
            tables=[*tables, Table("Selection by family", comparison.families)],
            file_stem="learner-comparison",
        )
        return [*blocks, held_out, everyone]

    def _parameters(self) -> list[Block]:
        if not self.populations:
            return [f"No population is fitted to fewer than {LEAST_PEOPLE} people."]
        unsettled = [p.learner.label for p in self.populations if not p.posterior.converged]
        state = (
            f"The chains for {listed(unsettled)} did not converge. Do not report those intervals."
            if unsettled
            else f"All chains converged: every R-hat is at most {MOST_R_HAT}, and every effective"
            f" sample size at least {LEAST_ESS}."
        )
        note = "Intervals are 95%. The spread is the SD across people, in logits."
        plot = Plot(
            "Each person's parameters",
            "Dots and lines are posterior means and 95% intervals, with everyone fitted together."
            " The band is the interval of the population's median. Crosses are maximum-likelihood"
            " fits to each person alone, or diamonds where they are at a bound.",
            partial(draw_parameters, populations=self.populations, comparison=self.comparison),
            size=(7.2, 2.2 * len(self.populations)),
            tables=[Table("Each person's posterior", self._people())],
            file_stem="learner-parameters",
        )
        return [Table("The population", self._summary(), f"{note} {state}"), plot]

    def _free_play(self, play: FreePlay) -> Plot:
        families = list(self.comparison.families["model"])
        note = "Late accuracy is over the shaded trials. The RMS error is over the whole curve."
        return Plot(
            "Playing freely (the curves are simulated)",
            f"Each person's fitted learner played {GAMES} new games with random displays. Dots are"
            " people's accuracy in such games, with its standard error. The thin line is chance.",
            partial(draw_free_play, play=play, families=families),
            size=(7.2, 0.5 + 2 * panel_grid(len(families))[0]),
            tables=[Table("Learners beside people", play.table(), note)],
            file_stem="free-play",
        )

    def _figure1c(self) -> Plot:
        prediction = self.prediction
        whose = "the median fitted parameters" if self.comparison.people else "typical parameters"
        return Plot(
            "Figure 1C. What each learner predicts (simulated)",
            f"Accuracy on neutral trials in {prediction.games:,} simulated games a curve, under the"
            f" rule “{prediction.protocol.rule}”. Players and trackers have {whose}. On the right"
            " is help minus hurt on the shaded trials, with its 95% interval.",
            partial(draw_figure1c, prediction=prediction, labels=self._labels),
            size=(7.2, 4.4),
            tables=[Table("Accuracy on the shaded trials", prediction.table())],
            file_stem="figure1c",
        )


def fit_models(
    choices: Mapping[str, Choices],
    baselines: Mapping[str, Choices],
    protocol: DimensionsProtocol,
    kind: SessionKind,
    seed: int,
    track: Track,
) -> Models:
    """`baselines` are the games, among each person's `choices`, that had random displays."""
    # How simulated people learn is known, so a dry run does not wait for the rivals.
    names = protocol.learners if kind == "simulated" else with_kernels(protocol.candidates)
    comparison = compare_learners(choices, names, track)
    people, agents = comparison.people, list(map(comparison.median_agent, protocol.learners))
    pooled = protocol.learners if len(people) >= LEAST_PEOPLE else ()
    return Models(
        protocol=protocol,
        kind=kind,
        comparison=comparison,
        prediction=predict_manipulation(protocol, agents=agents),
        populations=fit_each_population([*map(find_learner, pooled)], people, seed, track),
        free_play=play_freely(comparison, baselines, protocol, seed) if people else None,
        reaction_times=tabulate_reaction_times(comparison, names[0]) if people else None,
    )
