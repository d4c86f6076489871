"""What every key format says, in its own way: taxa, characters, and what each taxon shows of each."""

import html
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import counted
from wilkins_shared.tables.addresses import picture_path, web_link
from wilkins_shared.tables.asking import ONE_OF_SEVERAL, Asked, ask_choice, ask_measure
from wilkins_shared.tables.assembly import Key, assemble, distinct_name
from wilkins_shared.tables.table import check_size
from wilkins_shared.tables.traits import NO_NUMBER, NOT_APPLICABLE

PLAIN = 1.0  # the chance of a state that is given with no frequency and no doubt
LONGEST_HEADING = 700  # which leaves room for a state, within the limit on a question

_HIDDEN = re.compile(r"<!--.*?(-->|$)|<style\b.*?(</style>|$)", re.IGNORECASE | re.DOTALL)
_BLOCK = re.compile(r"</?(br|div|h[1-6]|hr|li|o:p|ol|p|table|tbody|td|th|tr|ul)\b[^<>]*>", re.IGNORECASE)
_INLINE = re.compile(r"</?(a|b|em|font|i|img|span|strong|sub|sup|u)\b[^<>]*>", re.IGNORECASE)


class Taxon(NamedTuple):
    name: str
    second_name: str = ""
    description: str = ""
    pictures: Sequence[str] = ()
    links: Sequence[str] = ()


class State(NamedTuple):
    label: str
    help: str = ""
    pictures: Sequence[str] = ()


# A character does not apply to a specimen that shows one of these states of every one of these characters.
Rule = Mapping["Character", Collection[str]]


@dataclass(eq=False)
class Character:
    """Its cells are by a taxon's number, and a taxon that has none is unknown."""

    name: str
    states: dict[str, State] = field(default_factory=dict)  # by id; a number has none
    help: str = ""
    unit: str = ""
    is_exclusive: bool = True  # or else each state is a yes/no question of its own
    shown: dict[int, dict[str, float]] = field(default_factory=dict)  # the chance of each state
    ranges: dict[int, tuple[float, float]] = field(default_factory=dict)
    inapplicable: set[int] = field(default_factory=set)
    rules: list[Rule] = field(default_factory=list)


@dataclass
class Matrix:
    taxa: list[Taxon]
    characters: list[Character]
    left_out: list[str] = field(default_factory=list)


Cells = dict[int, dict[str, float]]


def key_of(matrix: Matrix, format_name: str, path: Path) -> Key:
    check_size(len(matrix.taxa), sum(len(each.states) or 1 for each in matrix.characters))
    scored = [each for each in matrix.characters if any(each.shown.values()) or each.ranges]
    if not scored:
        raise InvalidInput("None of its characters has a state or a number for any taxon.")
    taken_items, taken_headings = set[str](), set[str]()
    items = [distinct_name(taxon.name, taken_items) for taxon in matrix.taxa]
    headings = {each: distinct_name(each.name[:LONGEST_HEADING], taken_headings) for each in scored}
    cells = _with_inapplicable(matrix.characters)
    state_pictures: dict[str, Sequence[str]] = {}

    def columns() -> Iterator[Asked]:
        for character, heading in headings.items():
            asked = (_choice if character.states else _number)(character, heading, cells, len(items))
            pictures = (state.pictures for state in character.states.values())
            state_pictures.update(zip(asked.questions, pictures, strict=False))
            asked = replace(asked, help=_help(character))
            if character.is_exclusive:
                yield _waiting(asked, character, headings, cells)
            else:
                for text, chances in zip(asked.questions, asked.chances, strict=True):
                    yield Asked(text, [text], chances[None], help=asked.help)

    table = assemble(path, items, columns())
    taxa = dict(zip(items, matrix.taxa, strict=True))
    pictures = {item: taxon.pictures for item, taxon in taxa.items()}
    notes = replace(
        table.notes,
        second_names={item: taxon.second_name for item, taxon in taxa.items() if taxon.second_name},
        descriptions={item: taxon.description for item, taxon in taxa.items() if taxon.description},
        links=_first({item: map(web_link, taxon.links) for item, taxon in taxa.items()}),
        pictures=_first({item: map(picture_path, paths) for item, paths in pictures.items()}),
        state_pictures=_first({text: map(picture_path, paths) for text, paths in state_pictures.items()}),
    )
    elsewhere = {
        address
        for addresses in (*pictures.values(), *state_pictures.values())
        for address in addresses
        if not picture_path(address)
    }
    left_out = [
        *matrix.left_out,
        *(f"the unscored character {each.name!r}" for each in matrix.characters if each not in headings),
        *unused(len(elsewhere), "picture or page", "that Wilkins would have to fetch", "pictures or pages"),
    ]
    return Key(format_name, replace(table, notes=notes), left_out)


def unused(count: int, one: str, rest: str, several: str = "") -> list[str]:
    """A phrase for `left_out`, unless there is nothing to count."""
    return [f"{counted(count, one, several)} {rest}"] if count else []


def plain_text(markup: str) -> str:
    """Keys hold scraps of HTML, but also text such as "<5 mm" and "leaves <at maturity>"."""
    text = _INLINE.sub("", _BLOCK.sub(" ", _HIDDEN.sub("", markup)))
    return " ".join(html.unescape(text).split())


def _with_inapplicable(characters: Sequence[Character]) -> dict[Character, Cells]:
    """Each character's states, with "not applicable" where the key or its rules say so."""
    cells: dict[Character, Cells] = {}
    graph = {each: [controller for rule in each.rules for controller in rule] for each in characters}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise InvalidInput(f"{error.args[1][0].name!r} depends on itself.") from error
    for character in order:
        own = cells[character] = {taxon: dict(shown) for taxon, shown in character.shown.items() if shown}
        for taxon in character.inapplicable:
            own.setdefault(taxon, {})[NOT_APPLICABLE] = PLAIN
        for rule in character.rules:
            for taxon, (chance, is_always) in _barred(rule, cells).items():
                # Where a controller varies and the cell is unknown, some specimens may show anything.
                if chance and (is_always or taxon in own):
                    shown = own.setdefault(taxon, {})
                    shown[NOT_APPLICABLE] = max(chance, shown.get(NOT_APPLICABLE, 0))
    return cells


def _barred(rule: Rule, cells: Mapping[Character, Cells]) -> dict[int, tuple[float, bool]]:
    """By taxon: the chance that the rule holds of a specimen, and whether it holds of all."""
    found = {}
    for taxon in set.intersection(*(set(cells[controller]) for controller in rule)):
        chance, is_always = PLAIN, True
        for controller, states in rule.items():
            shown = cells[controller][taxon]
            barring = [shown[state] for state in shown if state in states or state == NOT_APPLICABLE]
            chance, is_always = min(chance, max(barring, default=0)), is_always and len(barring) == len(shown)
        found[taxon] = PLAIN if is_always else chance, is_always
    return found


def _options(character: Character, cells: Cells) -> dict[str, str]:
    """By the state's id."""
    labels = {key: state.label for key, state in character.states.items()}
    if any(NOT_APPLICABLE in shown for shown in cells.values()):
        labels.setdefault(NOT_APPLICABLE, NOT_APPLICABLE)
    taken = set[str]()
    return {key: distinct_name(label, taken) for key, label in labels.items()}


def _choice(character: Character, heading: str, cells: Mapping[Character, Cells], taxa: int) -> Asked:
    options = _options(character, cells[character])
    rows = {state: row for row, state in enumerate(options)}
    chances = np.full((len(options), taxa), np.nan)
    for taxon, shown in cells[character].items():
        if character.is_exclusive:
            chances[:, taxon] = 0
        is_shared = character.is_exclusive and len(shown) > 1
        for state, chance in shown.items():
            chances[rows[state], taxon] = ONE_OF_SEVERAL if is_shared and chance == PLAIN else chance
    asked = ask_choice(heading, list(options.values()), chances > 0, ~np.isnan(chances[0]), wording=heading)
    return replace(asked, chances=chances)


def _number(character: Character, heading: str, cells: Mapping[Character, Cells], taxa: int) -> Asked:
    ranges = dict.fromkeys(cells[character], NO_NUMBER) | character.ranges
    low, high = np.array([ranges.get(taxon, (np.nan, np.nan)) for taxon in range(taxa)], np.float64).T
    return ask_measure(heading, low, high, unit=character.unit, wording=heading)


def _waiting(
    asked: Asked, character: Character, headings: Mapping[Character, str], cells: Mapping[Character, Cells]
) -> Asked:
    """A question comes after the first character that can by itself make it inapplicable."""
    alone = [pair for rule in character.rules if len(rule) == 1 for pair in rule.items()]
    first = next((controller for controller, _ in alone if controller in headings), None)
    if first is None or asked.trait is None:
        return asked
    barring = {NOT_APPLICABLE}.union(*(states for controller, states in alone if controller is first))
    unless = tuple(option for state, option in _options(first, cells[first]).items() if state in barring)
    return replace(asked, trait=replace(asked.trait, after=headings[first], unless=unless))


def _help(character: Character) -> str:
    whole_name = character.name if len(character.name) > LONGEST_HEADING else ""
    states = (f"{state.label}: {state.help}" for state in character.states.values() if state.help)
    return " ".join(filter(None, (whole_name, character.help, *states)))


def _first(addresses: Mapping[str, Iterator[str | None]]) -> dict[str, str]:
    return {name: first for name, found in addresses.items() if (first := next(filter(None, found), None))}
