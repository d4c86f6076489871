"""Clavis, a key in JSON: statements about a tree of taxa, which those below inherit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files import clavis_schema as schema
from wilkins_shared.tables.files.matrix import (
    PLAIN,
    Character,
    Matrix,
    Rule,
    State,
    Taxon,
    plain_text,
    unused,
)

Line = tuple[schema.Taxon, ...]  # from the top of the tree down to a taxon
Value = str | tuple[float, float]  # a state's id, or a range
Stated = dict[Value, float]  # the frequency of each

ROUNDING = 0.02  # by which frequencies that are meant to add up to 1 may fall short
_CONDITION = re.compile(r"(!?)(state:\w+)")


def read_clavis(document: Any) -> Matrix:
    try:
        key = schema.Clavis.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidInput(
            f"{'.'.join(map(str, fault['loc'][:8]))} is not valid Clavis: {fault['msg']}."
        ) from error
    return _Reader(key).matrix()


class _Reader:
    def __init__(self, key: schema.Clavis) -> None:
        self.key, self.left_out = key, list[str]()
        self.media = {each.id: each.media_element for each in key.media_elements}
        self.characters: dict[str, Character] = {}
        for each in key.characters:
            self._add_character(each)
        self.owners = {state: each for each in self.characters.values() for state in each.states}

    def matrix(self) -> Matrix:
        lines = list(_lines(self.key.taxa))
        stated = self._statements({line[-1].id for line in lines})
        leaves = defaultdict[str, list[Line]](list)  # by item
        items: dict[str, Line] = {}
        for line in lines:
            end = next((place for place, each in enumerate(line, 1) if each.is_end_point), len(line))
            if not line[-1].children:
                items[line[end - 1].id] = line[:end]
                leaves[line[end - 1].id].append(line)
        for number, item in enumerate(items):
            forms = [_inherited(line, stated) for line in leaves[item]]
            for character in set(forms[0]).intersection(*forms):
                _score(character, number, [form[character] for form in forms])
        for each in self.key.characters:
            if each.logical_premise:
                self._add_premise(self.characters[each.id], each.logical_premise)
        forms_within = sum(len(leaves[item]) for item, line in items.items() if line[-1].children)
        groups = sum(
            bool(line[-1].children) and not any(each.is_end_point for each in line) for line in lines
        )
        self.left_out += unused(groups, "group", "of taxa")
        self.left_out += unused(forms_within, "name", "below an end point")
        return Matrix(list(map(self._taxon, items.values())), list(self.characters.values()), self.left_out)

    def _text(self, text: schema.Text) -> str:
        return plain_text(self._in_language(text))

    def _in_language(self, text: schema.Text) -> str:
        """In the first of the key's languages that has it. A reference to an outside service is no text."""
        if isinstance(text, dict):
            languages = [*self.key.language, *(code for code in text if len(code) == 2)]
            text = next((text[code] for code in languages if text.get(code)), None)
        return text if isinstance(text, str) else ""

    def _help(self, part: schema.Described) -> str:
        return " ".join(filter(None, map(self._text, (part.description, part.description_details))))

    def _pictures(self, part: schema.Described) -> list[str]:
        return [address for key in part.media for address in _addresses(self.media.get(str(key)))]

    def _add_character(self, source: schema.Character) -> None:
        name = self._text(source.title) or source.id
        character = self.characters.setdefault(source.id, Character(name, help=self._help(source)))
        if source.type == "numerical":
            character.unit = self._text(source.unit or next((each.unit for each in source.states), None))
            return
        for each in source.states:
            character.states[each.id] = State(
                self._text(each.title) or each.id, self._help(each), self._pictures(each)
            )
        character.is_exclusive = source.type == "exclusive" and len(character.states) > 1

    def _taxon(self, line: Line) -> Taxon:
        """A form, such as a male, has the names of the taxon above it, and then its label."""
        taxon = Taxon("")
        for each in line:
            names = (each.scientific_name, each.placeholder_name, each.vernacular_name)
            if (name := next(filter(None, map(self._text, names)), "")) or each.label is None:
                taxon = Taxon(name or each.id, self._text(each.vernacular_name))
            label = self._text(each.label)
            taxon = Taxon(
                f"{taxon.name} ({label})" if taxon.name and label else taxon.name or label or each.id,
                "" if taxon.second_name == taxon.name else taxon.second_name,
                self._help(each) or taxon.description,
                [*self._pictures(each), *taxon.pictures],
                [self._in_language(each.description_url), *taxon.links],
            )
        return taxon

    def _statements(self, taxa: set[str]) -> dict[str, dict[Character, Stated]]:
        """By taxon. Whatever holds in some region is possible, and nothing is ruled out by a region."""
        stated = defaultdict[str, dict[Character, Stated]](dict)
        regional = loose = 0
        for each in self.key.statements:
            character, value = self.characters.get(each.character), each.value
            if isinstance(value, str):
                character = character if character and value in character.states else self.owners.get(value)
            else:
                character = None if character is None or character.states else character
                value = (min(value), max(value)) if isinstance(value, tuple) else (value, value)
            if character is None or each.taxon not in taxa:
                loose += 1
                continue
            regional += bool(each.geography)
            if each.frequency or not each.geography:
                values = stated[each.taxon].setdefault(character, {})
                values[value] = max(each.frequency, values.get(value, 0))
        self.left_out += unused(loose, "statement", "about what the key does not define")
        self.left_out += unused(regional, "region", "to which a statement is limited")
        return stated

    def _add_premise(self, character: Character, premise: Any) -> None:
        clauses = [self._rule(clause, character) for clause in str(premise).replace(" ", "").split("&&")]
        rules = [rule for rule in clauses if rule]
        is_mixed = len(clauses) > 1 and re.search(r"(^|&&)[^(&]*\|\|", str(premise).replace(" ", ""))
        if len(rules) == len(clauses) and character.is_exclusive and not is_mixed:
            character.rules += rules
        else:
            self.left_out.append(f"the premise of {character.name!r}")

    def _rule(self, clause: str, character: Character) -> Rule | None:
        """The states under which all of `a||!b||c` fail, or None for a clause of another shape."""
        failing: dict[Character, set[str]] = {}
        for condition in (clause[1:-1] if clause[:1] + clause[-1:] == "()" else clause).split("||"):
            found = _CONDITION.fullmatch(condition)
            controller = self.owners.get(found[2]) if found else None
            if not found or controller is None or controller is character or not controller.is_exclusive:
                return None
            states = failing.get(controller, set(controller.states))
            failing[controller] = states & {found[2]} if found[1] else states - {found[2]}
        return failing


def _lines(taxa: Sequence[schema.Taxon], above: Line = ()) -> Iterator[Line]:
    for taxon in taxa:
        yield (*above, taxon)
        yield from _lines(taxon.children or (), (*above, taxon))


def _inherited(line: Line, stated: dict[str, dict[Character, Stated]]) -> dict[Character, Stated]:
    """What is said of a taxon holds for those below it, unless they are said to show something else."""
    found: dict[Character, Stated] = {}
    for taxon in line:
        for character, own in stated.get(taxon.id, {}).items():
            above = found.get(character, {})
            if character.is_exclusive and any(own.values()):
                above = {value: 0 for value, frequency in above.items() if not frequency}
            found[character] = above | own
    return found


def _score(character: Character, taxon: int, forms: list[Stated]) -> None:
    """An item shows whatever one of its forms can."""
    if not character.states:
        spans = [[span for span, frequency in form.items() if frequency] for form in forms]
        if all(spans):
            ends = [float(end) for form in spans for span in form for end in span]
            character.ranges[taxon] = min(ends), max(ends)
    elif character.is_exclusive:
        shown = character.shown[taxon] = {}
        for form in (_completed(character, form) for form in forms):
            shown |= {state: max(chance, shown.get(state, 0)) for state, chance in form.items()}
            if not form:
                character.inapplicable.add(taxon)
    else:
        known = [state for state in character.states if all(state in form for form in forms)]
        character.shown[taxon] = {state: sum(form[state] for form in forms) / len(forms) for state in known}


def _completed(character: Character, stated: Stated) -> dict[str, float]:
    """The states that are not mentioned share whatever the frequencies leave over."""
    shown = {state: stated[state] for state in character.states if stated.get(state)}
    others, rest = [state for state in character.states if state not in stated], 1 - sum(shown.values())
    if rest > ROUNDING and others:
        shown |= dict.fromkeys(others, rest / len(others) if shown else PLAIN)
    return shown


def _addresses(media: Any) -> Iterator[str]:
    """The files of a media element, in whichever of its sizes and languages."""
    if isinstance(media, dict) and "url" in media:
        yield media["url"] if isinstance(media["url"], str) else f"service:{media['url']}"
    elif isinstance(media, dict | list):
        for part in media.values() if isinstance(media, dict) else media:
            yield from _addresses(part)
    elif isinstance(media, str) and media.startswith("data:"):
        yield media
