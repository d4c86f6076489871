"""A column of states, read as one choice."""

from collections import Counter

import numpy as np

from wilkins_shared.tables.asking import FEW_VALUES, Asked, ask_choice
from wilkins_shared.tables.reading.column import Column
from wilkins_shared.tables.reading.headings import is_yes_no_question, names_notes
from wilkins_shared.tables.reading.spellings import answer_spelling, is_gap, plain_spelling
from wilkins_shared.tables.reading.states import (
    SURE_MARKS,
    marks_between_states,
    parse_labels,
    split_states,
)

MAX_STATES = 200


def read_choice(column: Column) -> Asked | None:
    """A choice among the states that the sheet lists, and the commonest others. Free text gives none."""
    layout = column.sheet.layout
    codes, cell_of_row, cell_counts = np.unique(column.codes, return_inverse=True, return_counts=True)
    texts = [column.sheet.codes.text(code) for code in codes.tolist()]
    listed = _listed_states(column, texts)
    cells = _states_in(texts, set(listed), column.says("type") != "")
    counts, spellings = Counter[str](), dict[str, str]()
    for states, count in zip(cells, cell_counts.tolist(), strict=True):
        counts.update(dict.fromkeys(states, count))
        for key, state in states.items():
            spellings.setdefault(key, state)
    is_described = any(map(column.says, ("type", "labels", "question")))
    if not (counts or listed) or (not is_described and _is_free_text(column.heading, counts)):
        layout.account.warnings.append(f"{layout.path}: left out {column.heading!r}, which holds free text.")
        return None
    others = sorted(counts.keys() - listed.keys())
    if len(others) > MAX_STATES:
        layout.account.warnings.append(
            f"{layout.path}: kept the {MAX_STATES} commonest of {column.heading!r}."
        )
        others = sorted(sorted(others, key=counts.__getitem__, reverse=True)[:MAX_STATES])
    kept = listed | {key: (spellings[key],) * 2 for key in others}
    shown = np.array([[key in states for states in cells] for key in kept])[:, cell_of_row]
    known = np.array(list(map(bool, cells)))[cell_of_row]
    names, options = zip(*kept.values(), strict=True)
    wording = column.says("question") or (column.heading if is_yes_no_question(column.heading) else "")
    return ask_choice(column.heading, names, shown, known, options=options, wording=wording)


def _listed_states(column: Column, texts: list[str]) -> dict[str, tuple[str, str]]:
    """Each state and its label from the `labels` row, by the state's key."""
    pairs = parse_labels(column.says("labels"))
    if not pairs:
        return {}
    marks = marks_between_states(texts)
    used = {
        plain_spelling(state) for text in texts for state in (*split_states(text), *split_states(text, marks))
    }
    as_states, as_labels = (len(used & set(map(plain_spelling, side))) for side in zip(*pairs, strict=True))
    if as_labels > as_states and not column.says("type"):  # a codebook may say "bell=b"
        pairs = [(label, state) for state, label in pairs]
    elif not as_states and column.variety:
        raise column.fault_in("labels", "names no state of its column. Write it as: 1=mammal; 2=bird")
    listed = {plain_spelling(state): (state, label) for state, label in pairs}
    if len(listed) < len(pairs):
        raise column.fault_in("labels", "names a state twice.")
    return listed


def _states_in(texts: list[str], listed: set[str], is_declared: bool) -> list[dict[str, str]]:
    """For each cell, the spelling of each of its states, by key."""

    def is_state(text: str) -> bool:
        return plain_spelling(text) in listed or not is_gap(answer_spelling(text))

    filled = list(filter(is_state, texts))
    is_listed = all(plain_spelling(state) in listed for text in filled for state in split_states(text))
    marks = SURE_MARKS if is_listed else marks_between_states(filled)
    cells = []
    for text in texts:
        states = split_states(text, marks) if is_state(text) else []
        if len(states) == 1 and text.startswith('"') and not is_declared:
            states = [" ".join(text.split())]  # its quotation marks are its own
        cells.append({plain_spelling(state): state for state in states if is_state(state)})
    return cells


def _is_free_text(heading: str, counts: Counter[str]) -> bool:
    """Long states are still states if the items share them."""
    if names_notes(heading) or len(counts) > max(2 * FEW_VALUES, 0.8 * counts.total()):
        return True
    are_shared = len(counts) <= min(0.75 * counts.total(), max(FEW_VALUES, counts.total() / 4))
    return not are_shared and bool(np.median([len(key.split()) for key in counts]) > 4)
