"""The Methods, written from the protocol that the sessions froze."""

from ..report.apparatus import describe_apparatus
from ..report.wording import counted, listed, people
from .cohort import Cohort
from .measures import neutral_trials

_RULES = {
    "paper": "a help display put the top-valued features of the three dimensions in three"
    " different stimuli, and a hurt display put them in one",
    "information": "the display was the one of the 36 whose outcome was expected to tell the"
    " tracked learner most (help) or least (hurt) about the target, given its likely choice",
    "look-ahead": "the display was the one of the 36 that most raised (help) or lowered (hurt) the"
    " tracked learner's expected belief in the true target after one more choice. Unlike the"
    " paper's rule, this uses the true target",
    "off": "the display was neutral too, as the manipulation was switched off",
}

MODEL_METHODS = (
    "Learners. Each was fitted to each person's choices by maximum likelihood from five starts,"
    " with missed trials left out. They were compared by two-fold cross-validation over odd and"
    " even games, with a paired t-test on the held-out log likelihood a trial."
)

_SIMULATED_RATINGS = (
    "Simulated answers follow an assumed rule. Difficulty falls from 9 to 1 as a game's share of"
    " rewarded trials rises from the lower reward probability to the higher. The model names its"
    " likeliest feature if it gives that more than a one in four chance, and confidence rises from"
    " 1 to 9 with that chance."
)


def describe_study(cohort: Cohort) -> list[str]:
    """A string a paragraph."""
    apparatus = describe_apparatus([person.apparatus for person in cohort.people], cohort.kind)
    paragraphs = [_task(cohort), _manipulation(cohort), apparatus, _analysis(cohort), MODEL_METHODS]
    return paragraphs + [_SIMULATED_RATINGS] * (cohort.kind == "simulated")


def _task(cohort: Cohort) -> str:
    protocol, count = cohort.protocol, len(cohort.people)
    rewards, pace = protocol.rewards, protocol.pace
    who = people(count) if cohort.kind == "real" else counted(count, f"{cohort.kind} participant")
    limit = f"within {pace.deadline_s:g} s" if pace.deadline_s else "with no time limit"
    return (
        f"Task. The data are from {who}, of whom {sum(p.complete for p in cohort.people)} finished"
        f" all {counted(protocol.trial_count, 'trial')}. On each trial they chose, {limit}, among"
        " three stimuli that differed in colour, shape and texture. The stimulus with the game's"
        f" target feature paid a point with probability {rewards.target_probability:g}, and the"
        f" others with {rewards.other_probability:g}. Feedback lasted {pace.feedback_s:g} s and the"
        f" gap after it {pace.gap_s:g} s. The target changed between games. After each game they"
        " rated its difficulty from 1 to 9 and named the target or said that they did not know; a"
        " named feature was followed by a confidence rating. Points earned a bonus of up to"
        f" {rewards.currency}{rewards.max_bonus:,.2f}."
    )


def _manipulation(cohort: Cohort) -> str:
    protocol, games = cohort.protocol, cohort.protocol.games
    return (
        f"Manipulation. After {counted(games.practice_trials, 'practice trial')} came"
        f" {counted(games.baseline_games, 'baseline game')} of"
        f" {counted(games.baseline_trials, 'trial')} with random displays. In a break of at least"
        f" {protocol.pace.break_s:g} s, the {listed(cohort.labels)} models were fitted to those"
        f" choices by maximum likelihood from {counted(protocol.fit_starts, 'start')}. Each model"
        f" then tracked {counted(games.games_per_condition, 'help game')} and as many hurt games,"
        f" of {games.trials} trials, in shuffled order. On every other trial from"
        f" {games.manipulated[0]} to {games.manipulated[-1]}, {_RULES[protocol.rule]}. On the"
        " other, neutral trials, exactly two of the three top-valued features shared a stimulus."
    )


def _analysis(cohort: Cohort) -> str:
    games = cohort.protocol.games
    return (
        "Analysis. Only games played to their end were used, and missed trials were left out. Final"
        f" accuracy is over the last {counted(games.trials - games.last_manipulated, 'trial')}, and"
        f" the score over the {counted(len(neutral_trials(games)), 'neutral trial')}. A game was"
        " learned if its target was named; counts from unfinished sessions were scaled to"
        f" {counted(games.games_per_condition, 'game')}. Each measure entered a 2 × 2 within-person"
        " ANOVA (model by help or hurt) and paired t-tests of help against hurt, one-sided for"
        " final accuracy. Each test used the people who had all of its cells."
    )
