"""A small table, and a caller that plays sessions on it."""

import numpy as np

from wilkins_shared.tables.table import Manifest, Table


def small_table(items=40, questions=60, seed=0):
    answers = np.random.default_rng(seed).integers(0, 2, (items, questions), np.int8)
    return Table(
        [f"Item {number}" for number in range(items)],
        [f"Is it question {number}?" for number in range(questions)],
        answers,
        manifest=Manifest(oracle_id="oracle", store_id="store"),
    )


def true_answer(table, item, move):
    if move["kind"] == "guess":
        return "yes" if move["text"] == item else "no"
    return "yes" if table.answers[table.items.index(item), table.questions.index(move["text"])] else "no"


def send(solver, state, route, status=200, **body):
    return solver.call(f"/solve/sessions/{state['id']}/{route}", {"turn": state["turn"], **body}, status)


def play_on(solver, state, answer_to):
    """Every state from this one to the last."""
    states = [state]
    while not states[-1]["done"]:
        states.append(send(solver, states[-1], "answers", answer=answer_to(states[-1]["move"])))
    return states


def play(solver, table, item, **request):
    state = solver.call("/solve/sessions", request)
    return play_on(solver, state, lambda move: true_answer(table, item, move))
