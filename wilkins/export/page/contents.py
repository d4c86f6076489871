"""All that the page's player needs to know of a table, worked out here so that the player stays small."""

import json
import math
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice, Measure
from wilkins_solver.answerers.cases.answerer import IF_YES, PastCases
from wilkins_solver.answerers.cases.slots import BinSlots
from wilkins_solver.answerers.gates import gates
from wilkins_solver.answerers.person import STRANGER_DRIFT, PersonLikelihood
from wilkins_solver.answerers.states import States
from wilkins_solver.answerers.styles import ANSWERS, cell_levels
from wilkins_solver.games.actions import local_actions
from wilkins_solver.games.loop import move_named
from wilkins_solver.games.presentation import names_of
from wilkins_solver.games.wire import NewSession
from wilkins_solver.planning.problem import Problem


def page_contents(table: Table, budget: int, noise: float | None, identify: bool = False) -> dict[str, Any]:
    """Taken from a session that is begun as the served page would begin it. `player/table.js` reads it."""
    request = NewSession(person=True, choices=True, identify=identify, budget=budget)
    with local_actions(table, noise) as actions:
        header = actions.begin(request)
        positions, setup = actions.adviser.positions, header.setup
        if identify and table.cases:
            answerer = {"cases": _cases(table, positions.past_cases(table, table.cases, setup.slip))}
        else:
            answerer = _person(positions.after(replace(setup, choices=False), (), 0).problem)
    pool, move = table.askable_pool, header.advice.move
    closed, waiting = gates(table, {}, choices=True, person=True)
    traits = dict(enumerate(table.traits, len(table.questions)))
    offered = [question for question in range(len(pool)) if identify and question not in closed]
    alike = {question: positions.likeness(table).alike(question) for question in offered}
    return {
        "names": asdict(names_of(table)) | {"identify": identify},
        "budget": budget,
        "confidence": setup.confidence,
        "slip": setup.slip,
        "moveCost": setup.strategy.move_cost,
        "opening": move
        and asdict(move) | {"index": move_named(table, move.kind, move.text, choices=True).index},
        "answers": ANSWERS,
        "costs": [table.cost_of("ask", text) for text in pool.names],
        "closed": sorted(closed),
        "waits": [(question, first, traits[question].unless) for question, first in waiting.items()],
        "alike": [alike.get(question, []) for question in range(len(pool))],
        "cells": [_allowed(table, question) for question in range(len(table.questions))],
        "traits": [_trait(table, trait) for trait in table.traits],
        **answerer,
    }


def _allowed(table: Table, question: int) -> list[int]:
    """[item]: 1 if its cell allows only a yes, 0 if only a no, and -1 if both."""
    yes, no = table.allows(question, True), table.allows(question, False)
    return np.where(yes & no, -1, yes).tolist()


def _cases(table: Table, past: PastCases) -> dict[str, Any]:
    slots, model = past.slots, past.hypotheses
    return {
        "sizes": slots.sizes.tolist(),
        "spans": slots.spans.tolist(),
        "plain": slots.plain,
        "traits": [
            {
                "start": run.start,
                "options": own.options,
                "edges": isinstance(own, BinSlots) and own.edges.tolist(),
            }
            for run, own in slots.traits.values()
        ],
        "typical": _short(model.typical),
        "slipped": _short(past.slipped),
        "copied": model.copied.tolist(),
        "items": model.items.tolist(),
        "prior": past.prior.tolist(),
        "toldRates": None if past.told_rates is None else _short(past.told_rates),
        "ifYes": _short(IF_YES),
        "levels": cell_levels(table).T.tolist(),
    }


def _short(chances: NDArray[np.floating]) -> list[Any]:
    """With only the digits that 32 bits hold."""
    return chances.astype(np.float32).astype(str).astype(float).tolist()


def _person(problem: Problem) -> dict[str, Any]:
    assert isinstance(problem.likelihood, PersonLikelihood)
    return {
        "prior": problem.prior.tolist(),  # [hypothesis]
        "itemPrior": problem.prior.reshape(-1, problem.items).sum(0).tolist(),
        "drift": STRANGER_DRIFT,
        "patience": problem.move_cost,
        "tactics": problem.tactics._asdict(),
        "readings": [  # [question, item], and [style, outcome, level]
            {"levels": levels.T.tolist(), "styles": answers.transpose(0, 2, 1).tolist()}
            for levels, answers in problem.likelihood.readings
        ],
    }


def _trait(table: Table, trait: Choice | Measure) -> dict[str, Any]:
    if isinstance(trait, Measure):
        return {
            "unit": trait.unit,
            "signed": trait.is_signed,
            "low": _reals(trait.low),
            "high": _reals(trait.high),
        }
    states = States(table, trait)
    return {
        "options": trait.options,
        "shares": [_reals(shares) for shares in states.likelihood(trait.options).T],
        "possible": [(~states.contradicts(option)).tolist() for option in trait.options],
    }


def _reals(values: NDArray[np.floating]) -> list[float | str]:
    """JSON has no NaN and no Infinity, but JavaScript's `Number` reads them from text."""
    return [value if math.isfinite(value) else json.dumps(value) for value in values.tolist()]
