"""Seeded logs of cases. Another seed gives other cases of the same causes."""

import numpy as np

from wilkins_shared.tables.merging import merge_cases
from wilkins_shared.tables.table import Table

CAUSES, SIGNS = 8, 30


def signs(folder=None, cases=400, seed=0):
    """Each cause has two forms with their own signs, and one sign of each case is volunteered."""
    chances = np.where(np.random.default_rng(99).random((CAUSES, 2, SIGNS)) < 0.15, 0.8, 0.02)
    rng = np.random.default_rng(seed)
    causes = rng.choice(CAUSES, cases, p=np.arange(1, CAUSES + 1) / (CAUSES * (CAUSES + 1) / 2))
    shown = rng.random((cases, SIGNS)) < chances[causes, rng.integers(2, size=cases)]
    told = shown & (np.arange(SIGNS) == (shown * rng.random(shown.shape)).argmax(axis=1)[:, None])
    rows = Table([f"row {row}" for row in range(cases)], [f"sign {sign}" for sign in range(SIGNS)], shown)
    return merge_cases(rows, [f"cause {cause}" for cause in causes], told=told, lists_signs=True)


def wide_rows(cases=300, seed=0):
    """States, numbers and yes/no, with a fifth of the cells blank. The two lab tests are blank together."""
    rng = np.random.default_rng(seed)
    yield ["cause", "colour", "heat", "beeps", "hums", "assay", "culture"]
    for cause in rng.integers(4, size=cases):
        cells = [
            ["red", "green", "blue", "grey"][cause if rng.random() < 0.7 else rng.integers(4)],
            f"{rng.normal(30 + 6 * cause, 4):.1f}",
            str(rng.binomial(5, 0.15 + 0.2 * cause)),
            "yes" if rng.random() < 0.15 + 0.7 * (cause % 2) else "no",
        ]
        lab = ["yes" if rng.random() < 0.1 + 0.8 * (cause == each) else "no" for each in (1, 2)]
        cells = ["" if rng.random() < 0.2 else cell for cell in cells]
        yield [["fan", "hose", "belt", "pump"][cause], *cells, *(lab if rng.random() < 0.7 else ["", ""])]


def wide(folder, cases=300, seed=0):
    header, *rows = wide_rows(cases, seed)
    named = [["name", *header[1:]], *([f"row {number}", *row[1:]] for number, row in enumerate(rows))]
    (folder / "rows.csv").write_text("\n".join(map(",".join, named)))
    return merge_cases(Table.load(folder / "rows.csv"), [row[0] for row in rows])
