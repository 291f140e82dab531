"""The report's account of the learners: which predicts choices better, and Fig. 1C."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ...learners.agent import Agent
from ...learners.catalogue import find_learner
from ...learners.learner import Learner
from ...schema.base import Floats
from ...schema.choices import Choices
from ...schema.dimensions import DimensionsProtocol
from ...schema.progress import Track
from ...schema.session import SessionKind
from ..report.contents import Finding, Plot, Section, Table
from ..report.wording import number, people
from ..statistics import SIGNIFICANCE
from .fits import compare_learners
from .inference import TTest, mean_and_sem, paired_t_test
from .manipulation import describe_test
from .plots import draw_figure1c, plot_held_out
from .prediction import Prediction, predict_manipulation


@dataclass(frozen=True, eq=False)
class ModelComparison:
    labels: list[str]
    fits: pd.DataFrame
    held_out: Floats
    """Log likelihood a trial, shape (people, 2 learners)."""
    prediction: Prediction

    @property
    def test(self) -> TTest:
        return paired_t_test(*self.held_out.T)

    def results(self) -> dict[str, object]:
        return {"fits": self.fits, "held_out_test": self.test, "figure1c": self.prediction.table()}

    def finding(self) -> Finding:
        question = "Which learner better predicts choices in games that it was not fitted to?"
        test, (first, second) = self.test, self.labels
        if not test.people:
            return Finding(question, "Nobody who is included has played two games yet.")
        means = [number(float(mean)) for mean in mean_and_sem(np.exp(self.held_out.T))[0]]
        ahead = int((self.held_out[:, 0] > self.held_out[:, 1]).sum())
        verdict = (
            f"The {first if test.t > 0 else second} model."
            if test.p_value < SIGNIFICANCE
            else "These data do not settle it."
        )
        return Finding(
            question,
            f"{verdict} Likelihood a trial was {means[0]} for {first} and {means[1]} for {second}"
            f" (chance is 0.333), and {first} was ahead in {ahead} of {people(int(test.people))}."
            f" The difference in log likelihood a trial was {describe_test(test)}.",
        )

    def section(self, kind: SessionKind, *tables: Table) -> Section:
        prediction = self.prediction
        whose = "the median fitted parameters" if len(self.fits) else "typical parameters"
        held_out = Plot(
            "Held-out likelihood",
            "Each circle is a person: the geometric mean of the probability given to their choices,"
            " in odd games by a fit to the even ones and the reverse. Above the line, the"
            f" {self.labels[0]} model predicts better.",
            lambda figure: plot_held_out(
                np.exp(self.held_out), self.labels, kind, ax=figure.add_subplot()
            ),
            size=(3.6, 3.2),
            tables=[Table("Maximum-likelihood fits to all trials", self.fits), *tables],
        )
        simulated = Plot(
            "Figure 1C. What each learner predicts (simulated)",
            f"Accuracy on neutral trials in {prediction.games:,} simulated games a curve, under the"
            f" rule “{prediction.protocol.rule}”. Players and trackers have {whose}.",
            partial(draw_figure1c, prediction=prediction, labels=self.labels),
            size=(7.2, 4.4),
            tables=[Table("Accuracy on the shaded trials", prediction.table())],
            file_stem="figure1c",
        )
        return Section("The learners", [held_out, simulated])


def compare_models(
    choices: Mapping[str, Choices], protocol: DimensionsProtocol, track: Track
) -> ModelComparison:
    learners = [find_learner(name) for name in protocol.learners]
    fits = compare_learners(choices, protocol.learners, track)
    each_trial = fits["held_out_log_likelihood"] / fits["choices"]
    agents = [_median_agent(learner, fits) for learner in learners]
    return ModelComparison(
        labels=[learner.label for learner in learners],
        fits=fits,
        held_out=each_trial.to_numpy(np.float64).reshape(-1, 2),
        prediction=predict_manipulation(protocol, agents=agents),
    )


def _median_agent(learner: Learner, fits: pd.DataFrame) -> Agent:
    own = fits[fits["model"] == learner.name]
    medians = {p.name: own[p.name].median() for p in learner.parameters} if len(own) else None
    return Agent(learner, learner.vector(medians))
