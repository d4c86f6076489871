"""A check or a comparison, in words."""

from wilkins_solver.evaluation.check import TableCheck
from wilkins_solver.evaluation.diff import TableDiff

LINES_SHOWN = 40
NAMES_SHOWN = 15


def describe_check(check: TableCheck) -> str:
    lines = [
        f"{check.items:,} items × {check.questions:,} questions, {check.known_cells:,} cells known.",
        *listing("Groups of items that no question tells apart", check.indistinguishable_items),
        *listing("Useless questions, with one answer for all", [[name] for name in check.useless_questions]),
        *listing("Groups of duplicate questions", check.duplicate_questions),
        *listing("Pairs of opposite questions", check.opposite_questions),
        *needing_words(check.coded_columns, check.bare_headings),
        f"Best score that the table allows: at most {check.best_score:.4f}",
    ]
    if check.best_score_if_distinct - check.best_score >= 5e-5:
        lines.append(f"If every item could be told apart: at most {check.best_score_if_distinct:.4f}")
    return "\n".join(lines)


def listing(title: str, groups: list[list[str]]) -> list[str]:
    lines = [" | ".join(_first(group, NAMES_SHOWN)) for group in groups]
    return [f"{title}: {len(groups) or 'none'}", *(f"  {line}" for line in _first(lines, LINES_SHOWN))]


def needing_words(coded: list[str], bare: list[str]) -> list[str]:
    kinds = {
        "Columns of bare codes, which need words in a `labels` row": coded,
        "Bare headings, which need words in a `question` row": bare,
    }
    return [
        f"{title}: {len(headings)}\n  " + " | ".join(_first(headings, LINES_SHOWN))
        for title, headings in kinds.items()
        if headings
    ]


def _first(entries: list[str], count: int) -> list[str]:
    rest = len(entries) - count
    return entries if rest <= 0 else [*entries[:count], f"and {rest:,} more, which --json lists"]


def describe_diff(diff: TableDiff) -> str:
    lines = [
        f"{diff.differing:,} of {diff.cells:,} cells differ ({diff.share:.2%}), "
        f"among {diff.shared_items:,} items × {diff.shared_questions:,} questions in common."
    ]
    if diff.by_margin:
        lines.append(f"  {'margin in A':<14}{'cells':>12}{'differ':>10}{'share':>9}")
    for band in diff.by_margin:
        span = f"{band.low:g} or more" if band.high is None else f"{band.low:g} to {band.high:g}"
        lines.append(f"  {span:<14}{band.cells:>12,}{band.differing:>10,}{band.share:>9.2%}")
    if diff.margin_difference is not None:
        lines.append(f"Margins differ by {diff.margin_difference:.3g} (root mean square).")
    if diff.examples:
        lines.append("For example:")
    lines += [f"  {cell['item']}: {cell['question']} A says {cell['first']}." for cell in diff.examples]
    lines.append(f"Fitted: --noise {diff.noise:.3g} --margin-noise {diff.margin_noise:.3g}")
    return "\n".join(lines)
