"""Identifies cases whose item is known, to see how often a table is right, and how sure it is."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import counted, listed
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import NO, YES, Table
from wilkins_shared.tables.traits import Choice, Measure
from wilkins_solver.answerers.ranges import Ranges
from wilkins_solver.answerers.states import OR
from wilkins_solver.answerers.styles import DONT_KNOW
from wilkins_solver.evaluation.layout import as_text
from wilkins_solver.games.actions import Actions, local_actions
from wilkins_solver.games.transcript import Action, Session
from wilkins_solver.games.wire import NewSession, Outcome

NONE_OF_THESE = "none of these"
CLAIM_BANDS = (0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1)
PAIRS_SHOWN = 5
PLOT_WIDTH = 40
WORDS = {YES: "yes", NO: "no"}


class KnownCase(NamedTuple):
    item: str
    replies: dict[str, str]  # by the table's text for the question; any other gets "don't know"
    told: list[str]


class Conclusion(NamedTuple):
    truth: str
    named: str
    claimed: float
    questions: int
    outcome: Outcome | None


@dataclass(frozen=True)
class Band:
    """The cases whose claimed chance was from `low` to `high`."""

    low: float
    high: float
    cases: int
    claimed: float
    right: float


@dataclass(frozen=True)
class Confusion:
    item: str
    taken_for: str
    cases: int


@dataclass(frozen=True)
class CaseReport:
    cases: int
    right: float  # the share whose likeliest item was the true one
    claimed: float  # the mean chance that was given for it
    mean_questions: float
    identified: int
    wrongly_identified: int
    undecided: int
    none_of_these: int
    confused: list[Confusion]
    calibration: list[Band]
    unanswered: list[str]  # the table's questions that no case answers
    unknown_items: list[str]  # of the cases, which the table lacks


def report_on_cases(
    table: Table, log: Table, request: NewSession, on_progress: Callable[[int, int], None] = lambda *_: None
) -> CaseReport:
    """`log` holds the cases. `request` starts the session of each."""
    cases, conclusions = list(known_cases(table, log)), []
    answered = {question for case in cases for question in case.replies}
    with local_actions(table) as actions:
        for case in cases:
            conclusions.append(identify(actions, request, case))
            on_progress(len(conclusions), len(cases))
    unknown = [item for item in log.items if item not in table.item_pool]
    return _report(conclusions, [text for text in _offered(table) if text not in answered], unknown)


def known_cases(table: Table, log: Table) -> Iterator[KnownCase]:
    """Each case in the table's own words. A trait is matched by its heading."""
    if not (cases := log.cases):
        raise InvalidInput(
            "That file holds a table, but no cases. Give the log itself, with a row for each case."
        )
    headed = {name_key(trait.heading): trait for trait in log.traits}
    columns = {}
    for text in _offered(table):
        if (trait := table.trait_named(text)) is None:
            if (column := log.question_pool.find(text)) is not None:
                columns[text] = [WORDS.get(answer, "") for answer in cases.answers[:, column].tolist()]
        elif own := headed.get(name_key(trait.heading)):
            columns[text] = _trait_replies(log, own)
    if not columns:
        raise InvalidInput(f"The cases answer none of the table's questions, such as {_offered(table)[0]!r}.")
    unlisted = {text: "no" for text in _offered(table) if cases.lists_signs and not table.trait_named(text)}
    subjects = {name_key(text): text for text in columns}
    subjects |= {
        name_key(part): trait.text
        for trait in table.traits
        if trait.text in columns
        for part in headed[name_key(trait.heading)].questions
    }
    for case, row in enumerate(cases.items.tolist()):
        replies = {text: said[case] for text, said in columns.items() if said[case]}
        told = (subjects.get(name_key(log.questions[column])) for column in np.flatnonzero(cases.told[case]))
        item = table.item_pool.find(log.items[row])
        yield KnownCase(
            NONE_OF_THESE if item is None else table.items[item],
            {text: reply for text, reply in unlisted.items() if text not in columns} | replies,
            [text for text in dict.fromkeys(told) if text and text in replies],
        )


def identify(actions: Actions, request: NewSession, case: KnownCase) -> Conclusion:
    """A reply that the table cannot take, such as a state that it has never met, becomes "don't know"."""
    session = Session("", actions.begin(request))
    for question in case.told:
        with suppress(InvalidInput):
            session = session.after(
                actions.judge(session, Action("fact", "ask", question, case.replies[question]))
            )
    while move := session.advice.move:
        try:
            entry = actions.judge(session, Action("answer", answer=case.replies.get(move.text, DONT_KNOW)))
        except InvalidInput:
            entry = actions.judge(session, Action("answer", answer=DONT_KNOW))
        session = session.after(entry)
    state = session.state()
    if state.outcome == "none_of_these":
        return Conclusion(
            case.item, NONE_OF_THESE, state.none_of_these or 1, state.queries_used, state.outcome
        )
    leader = state.candidates[0]
    return Conclusion(case.item, leader.item, leader.probability, state.queries_used, state.outcome)


def describe_cases(report: CaseReport) -> str:
    def plot(band: Band) -> str:
        bar = list(("#" * round(PLOT_WIDTH * band.right)).ljust(PLOT_WIDTH + 1, "."))
        bar[round(PLOT_WIDTH * band.claimed)] = "|"
        return "".join(bar)

    bands = [
        (
            f"{band.low:.0%} to {band.high:.0%}",
            f"{band.cases:,}",
            f"{band.claimed:.0%}",
            f"{band.right:.0%}",
            plot(band),
        )
        for band in report.calibration
    ]
    notes = [f"{each.cases:,} of {each.item} taken for {each.taken_for}." for each in report.confused]
    if report.unanswered:
        notes.append(f'No case answers {listed(report.unanswered)}, so that was "don\'t know".')
    if report.unknown_items:
        notes.append(
            f"The table lacks {listed(report.unknown_items)}, where the right answer is {NONE_OF_THESE}."
        )
    return (
        f"{counted(report.cases, 'case')}: {report.right:.1%} right, {report.claimed:.1%} claimed, "
        f"{report.mean_questions:.1f} questions on average.\n"
        f"{report.identified:,} identified ({report.wrongly_identified:,} wrongly), "
        f"{report.undecided:,} undecided, {report.none_of_these:,} {NONE_OF_THESE}.\n\n"
    ) + as_text(("Chance given", "Cases", "Claimed", "Right", "# right, | claimed"), bands, notes).rstrip()


def _offered(table: Table) -> list[str]:
    parts = {text for trait in table.traits for text in trait.questions}
    return [text for text in table.askable_pool.names if text not in parts]


def _trait_replies(log: Table, trait: Choice | Measure) -> list[str]:
    """[case]: empty where it is blank."""
    assert log.cases
    if isinstance(trait, Measure):
        ranges, ends = Ranges(trait), log.cases.ranges[:, log.measures.index(trait)]
        return ["" if np.isnan(low) else ranges.words(low, high) for low, high in ends.tolist()]
    shown = log.cases.answers[:, list(map(log.question_pool.index, trait.questions))] == YES
    return [OR.join(trait.states[state] for state in np.flatnonzero(row)) for row in shown]


def _report(conclusions: Sequence[Conclusion], unanswered: list[str], unknown_items: list[str]) -> CaseReport:
    def shares(part: Sequence[Conclusion]) -> tuple[float, float]:
        return fmean(each.claimed for each in part), fmean(each.named == each.truth for each in part)

    wrong = [each for each in conclusions if each.named != each.truth]
    outcomes, (claimed, right) = Counter(each.outcome for each in conclusions), shares(conclusions)
    places = np.searchsorted(CLAIM_BANDS[1:-1], [each.claimed for each in conclusions], "right")
    bands = {
        place: [conclusions[at] for at in np.flatnonzero(places == place).tolist()]
        for place in np.unique(places)
    }
    pairs = Counter((each.truth, each.named) for each in wrong).most_common(PAIRS_SHOWN)
    return CaseReport(
        cases=len(conclusions),
        right=right,
        claimed=claimed,
        mean_questions=fmean(each.questions for each in conclusions),
        identified=outcomes["identified"],
        wrongly_identified=sum(each.outcome == "identified" for each in wrong),
        undecided=outcomes["undecided"],
        none_of_these=outcomes["none_of_these"],
        confused=[Confusion(*pair, count) for pair, count in pairs],
        calibration=[
            Band(CLAIM_BANDS[at], CLAIM_BANDS[at + 1], len(part), *shares(part)) for at, part in bands.items()
        ],
        unanswered=unanswered,
        unknown_items=unknown_items,
    )
