"""A numbered key in Markdown, and as one HTML page to print. Whatever came from the table stays text."""

import re
from collections.abc import Callable, Iterator
from html import escape

from wilkins.export.key import Clue, Lead, NumberedKey, Step
from wilkins.export.notice import model_notice, with_notice
from wilkins_shared.phrases import counted
from wilkins_shared.tables.names import one_line

OPENING = "This key has"
LOOKALIKES = "Items that this key cannot tell apart"
DESCRIPTIONS = "About the items"

# Marks anywhere, what would make an address a link, and what would begin a list or a rule.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~#$@]|:(?=\S)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
body { font: 1rem/1.45 Georgia, serif; color: #1b1b1b; max-width: 44rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere }
h1, h2 { line-height: 1.2; break-after: avoid }
a { color: #17508a }
ol { padding-left: 3.2em }
ol > li { padding: .45em .3em; break-inside: avoid }
ol > li::marker { font-weight: bold }
ol > li:target { background: #fff3c4 }
ol p { margin: 0 }
ol ul { list-style: none; margin: .15em 0 0; padding-left: 1em }
ol ul li { display: flex; align-items: last baseline; gap: .4em }
ol ul li::before { content: ""; order: 1; flex: 1 0 1.5em; border-bottom: 1px dotted #777 }
.answer { flex: none; max-width: 55% }
.end { order: 2; text-align: right }
.from, .help { color: #555; font-size: .88em }
.from { display: inline-block }
.help { font-style: italic }
p:target { background: #fff3c4 }
@page { margin: 18mm }
@media print {
  body { font-size: 10.5pt; max-width: none; margin: 0 }
  a { color: inherit; text-decoration: none }
  ol > li:target, p:target { background: none }
}
"""


def as_markdown(key: NumberedKey, title: str) -> str:
    lines = [f"# {_plain(title)}", "", *introduction(key), ""]
    for step in key.steps:
        indent = " " * len(f"{step.number}. ")
        sources = f" (from {', '.join(map(str, step.sources))})" if step.sources else ""
        lines.append(f"{step.number}. {_plain(step.question)}{sources}")
        lines += [f"{indent}*{_plain(step.help)}*"] if step.help.strip() else []
        for answer, number, items in step.leads:
            end = f"go to {number}" if number else " or ".join(_markdown_item(key, item) for item in items)
            lines.append(f"{indent}- {_plain(answer)} → {end}")
        lines.append("")
    if key.lookalikes:
        lines += [f"## {LOOKALIKES}", ""]
        for group, clues in zip(key.lookalikes, key.clues, strict=True):
            lines.append(f"- {', '.join(_markdown_item(key, item) for item in group)}")
            lines += [f"  - {_clue(clue, _plain)}" for clue in clues]
        lines.append("")
    if described := _described(key):
        lines += [f"## {DESCRIPTIONS}", ""]
        lines += [f"{_markdown_item(key, item)}: {_plain(text)}\n" for item, text in described.items()]
    return "\n".join(lines)


def _markdown_item(key: NumberedKey, item: str) -> str:
    return f"**{_plain(item)}**{_second_name(key, item, _plain)}"


def _plain(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", one_line(text)))


def as_html(key: NumberedKey, title: str) -> str:
    lines = [
        "<!doctype html>",
        '<html lang="en">',
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(title)}</title>",
        f"<style>{_STYLE}</style>",
        f"<h1>{escape(title)}</h1>",
        f"<p>{' '.join(introduction(key))}</p>",
        "<ol>",
        *(line for step in key.steps for line in _html_step(key, step)),
        "</ol>",
    ]
    if key.lookalikes:
        lines += [f"<h2>{LOOKALIKES}</h2>", "<ul>"]
        for group, clues in zip(key.lookalikes, key.clues, strict=True):
            names = ", ".join(_html_item(key, item) for item in group)
            listed = "".join(f"<li>{_clue(clue, escape)}</li>" for clue in clues)
            lines.append(f"<li>{names}<ul>{listed}</ul></li>" if listed else f"<li>{names}</li>")
        lines.append("</ul>")
    if described := _described(key):
        lines.append(f"<h2>{DESCRIPTIONS}</h2>")
        for item, text in described.items():
            name = _html_name(key, item, key.table.notes.links.get(item))
            lines.append(f'<p id="{_anchor(key, item)}">{name}: {escape(text)}</p>')
    return with_notice("\n".join([*lines, "</html>", ""]), key.table)


def _html_step(key: NumberedKey, step: Step) -> Iterator[str]:
    links = ", ".join(f'<a href="#step-{number}">{number}</a>' for number in step.sources)
    sources = f' <span class="from">(from {links})</span>' if links else ""
    yield f'<li id="step-{step.number}"><p><span class="question">{escape(step.question)}</span>{sources}</p>'
    if step.help:
        yield f'<p class="help">{escape(step.help)}</p>'
    yield "<ul>"
    for lead in step.leads:
        answer = f'<span class="answer">{escape(lead.answer)}</span>'
        yield f'<li>{answer} <span class="end">{_html_end(key, lead)}</span></li>'
    yield "</ul></li>"


def _html_end(key: NumberedKey, lead: Lead) -> str:
    if lead.step:
        return f'<a href="#step-{lead.step}">go to {lead.step}</a>'
    return " or ".join(_html_item(key, item) for item in lead.items)


def _html_item(key: NumberedKey, item: str) -> str:
    """A name leads to the item's description, and from there to its own link."""
    notes = key.table.notes
    return _html_name(
        key, item, f"#{_anchor(key, item)}" if notes.descriptions.get(item) else notes.links.get(item)
    )


def _html_name(key: NumberedKey, item: str, link: str | None) -> str:
    name = f"<strong>{escape(item)}</strong>"
    linked = f'<a href="{escape(link)}" rel="noreferrer">{name}</a>' if link else name
    return linked + _second_name(key, item, escape)


def _anchor(key: NumberedKey, item: str) -> str:
    return f"item-{key.table.item_pool.index(item) + 1}"


def _second_name(key: NumberedKey, item: str, as_text: Callable[[str], str]) -> str:
    name = key.table.notes.second_names.get(item)
    return f" ({as_text(name)})" if name else ""


def _clue(clue: Clue, as_text: Callable[[str], str]) -> str:
    question = as_text(clue.question) + ":" * (not clue.question.endswith(("?", ":")))
    return f"{question} {as_text(clue.answer)} → only {' or '.join(map(as_text, clue.items))}"


def _described(key: NumberedKey) -> dict[str, str]:
    descriptions = key.table.notes.descriptions
    return {
        item: descriptions[item]
        for item in sorted(key.table.items, key=str.casefold)
        if descriptions.get(item)
    }


def introduction(key: NumberedKey) -> Iterator[str]:
    """Sentences of our own, with no text from the table."""
    table = key.table
    yield f"{OPENING} {counted(len(table.items), 'item')} and {counted(len(key.steps), 'step')}."
    if key.steps:
        yield "Start at step 1, and follow the answer that fits."
        yield "If none does, check your earlier answers. If they hold, what you have is not in this key."
    weighed = "" if table.priors is None else ", counting common items for more"
    yield f"The mean path is {key.mean_path:.2f} questions{weighed}, and the longest is {key.longest_path}."
    if table.costs is not None:
        yield f"Some questions cost more than others, and the mean cost is {key.mean_cost:.2f}."
    if key.lookalikes:
        groups = counted(len(key.lookalikes), "group")
        yield f"It cannot tell apart the items of {groups}, listed at the end."
    if key.ignore_below:
        yield f"It leaves out the answers that an item gives less than {key.ignore_below:.0%} of the time."
    if notice := model_notice(table):
        yield notice


FORMATS: dict[str, Callable[[NumberedKey, str], str]] = {".md": as_markdown, ".html": as_html}
