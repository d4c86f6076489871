"""All that the page's player needs to know of a table, worked out here so that the player stays small."""

import json
import math
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice, Measure
from wilkins_solver.answerers.choices import barred_questions
from wilkins_solver.answerers.person import STRANGER_DRIFT, PersonLikelihood
from wilkins_solver.answerers.states import States
from wilkins_solver.answerers.styles import ANSWERS
from wilkins_solver.games.actions import Actions
from wilkins_solver.games.position import move_of
from wilkins_solver.games.presentation import names_of
from wilkins_solver.games.wire import NewSession
from wilkins_solver.planning.problem import Problem
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.settings import SolverSettings


def page_contents(table: Table, budget: int, noise: float | None) -> dict[str, Any]:
    """Taken from a session that is begun as the served page would begin it. `player/table.js` reads it."""
    with TemporaryDirectory(prefix="wilkins-") as folder:
        settings = SolverSettings(Path(folder), noise=noise, lookahead=False)
        with closing(Playbooks(table, settings)) as playbooks:
            actions = Actions(playbooks, settings, None)
            header = actions.begin(NewSession(person=True, choices=True, budget=budget))
            yes_no = actions.adviser.positions.after(replace(header.setup, choices=False), ()).problem
    pool, opening = table.askable_pool, header.advice.move
    assert opening is not None  # any budget pays for a guess
    firsts = enumerate(
        ((pool.find(each.after or ""), each.unless) for each in table.traits), len(table.questions)
    )
    return {
        "names": asdict(names_of(table)),
        "budget": budget,
        "slip": header.setup.slip,
        "moveCost": header.setup.strategy.move_cost,
        "opening": asdict(opening) | {"index": move_of(table, opening.kind, opening.text).index},
        "costs": [table.cost_of("ask", text) for text in pool.names],
        "barred": barred_questions(table, dict.fromkeys(range(len(pool)), ""), choices=True, person=True),
        "waits": [(question, first, unless) for question, (first, unless) in firsts if first is not None],
        "cells": table.answers.T.tolist(),
        "traits": [_trait(table, trait) for trait in table.traits],
        **_person(yes_no),
    }


def _person(problem: Problem) -> dict[str, Any]:
    assert isinstance(problem.likelihood, PersonLikelihood)
    return {
        "answers": ANSWERS,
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
        return {"unit": trait.unit, "low": _reals(trait.low), "high": _reals(trait.high)}
    states = States(table, trait)
    return {
        "options": trait.options,
        "shares": [_reals(shares) for shares in states.likelihood(trait.options).T],
        "possible": [(~states.contradicts(option)).tolist() for option in trait.options],
    }


def _reals(values: NDArray[np.floating]) -> list[float | str]:
    """JSON has no NaN and no Infinity, but JavaScript's `Number` reads them from text."""
    return [value if math.isfinite(value) else json.dumps(value) for value in values.tolist()]
