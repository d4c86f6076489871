"""A table of figures with notes below it, for a terminal and for a page."""

from collections.abc import Sequence
from html import escape

Line = tuple[str, ...]


def as_text(headings: Line, lines: Sequence[Line], notes: Sequence[str]) -> str:
    widths = [max(map(len, column)) for column in zip(headings, *lines, strict=True)]
    table = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()
        for name, *figures in (headings, *lines)
    ]
    return "\n".join([*table, "", *notes])


def as_html(headings: Line, lines: Sequence[Line], notes: Sequence[str]) -> str:
    def row(tag: str, cells: Line) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body, text = "".join(row("td", cells) for cells in lines), escape("\n".join(notes))
    return (
        f"<table><thead>{row('th', headings)}</thead><tbody>{body}</tbody></table>"
        f'<p style="white-space: pre-wrap">{text}</p>'
    )
