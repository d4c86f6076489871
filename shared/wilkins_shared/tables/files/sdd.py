"""SDD (Structured Descriptive Data), in which Xper, Lucid and others exchange identification keys."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.addresses import picture_path, web_link
from wilkins_shared.tables.asking import Asked, ask_choice, ask_measure
from wilkins_shared.tables.assembly import assemble, distinct_name
from wilkins_shared.tables.table import Table, check_size

MAX_SDD_BYTES = 100_000_000
NOT_APPLICABLE = "not applicable"
_XML_START = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(\?xml|!--|!DOCTYPE|(\w+:)?Datasets)")
_MARKUP = re.compile(r"</?(a|b|br|div|em|font|i|img|li|p|span|strong|sub|sup|u|ul)\b[^<>]*>", re.IGNORECASE)
_LOWER, _UPPER = ("Min", "UMethLower", "ObserverEstLower"), ("Max", "UMethUpper", "ObserverEstUpper")
_CENTRAL = ("Mean", "Median", "Mode", "Value", "CentralMeasure")


def is_xml(data: bytes) -> bool:
    return bool(_XML_START.match(data[:200].replace(b"\0", b"")))


def read_sdd(data: bytes, path: Path) -> tuple[Table, list[str]]:
    """The table, and the characters that were left out, being free text or known for no taxon."""
    try:
        key = _Key(_dataset(data))
        columns = {name: key.asked(character) for character, name in key.names.items()}
    except InvalidInput as error:
        raise type(error)(f"{path}: {error}") from error
    left_out = [name for name, asked in columns.items() if asked is None]
    table = assemble(path, key.taxa, (_freed(asked, left_out) for asked in columns.values() if asked))
    pictures, links = key.addresses("MediaObject", picture_path), key.addresses("Link", web_link)
    return replace(table, notes=replace(table.notes, pictures=pictures, links=links)), left_out


def _freed(asked: Asked, left_out: list[str]) -> Asked:
    waits_in_vain = asked.trait and asked.trait.after in left_out
    return replace(asked, trait=replace(asked.trait, after=None)) if asked.trait and waits_in_vain else asked


def _dataset(data: bytes) -> Element:
    if len(data) > MAX_SDD_BYTES:
        raise TooLarge(f"It is over the limit of {MAX_SDD_BYTES:,} bytes for SDD.")
    try:
        root = fromstring(data)
    except DefusedXmlException as error:
        raise InvalidInput("It declares XML entities, which Wilkins does not expand.") from error
    except (ParseError, ValueError, LookupError) as error:
        raise InvalidInput(f"It is not well-formed XML ({error}).") from error
    for element in root.iter():  # each version of SDD has its own namespace
        element.tag = element.tag.rpartition("}")[2]
    datasets = [each for each in root.iter("Dataset") if each.find(".//CodedDescription") is not None]
    if len(datasets) != 1:
        raise InvalidInput(
            f"XML must be SDD with one Dataset of CodedDescriptions. This has {len(datasets)}."
        )
    return datasets[0]


def _text(element: Element | None, path: str) -> str:
    text = "" if element is None else element.findtext(path, "")
    text = _MARKUP.sub(lambda tag: " " if tag[1].lower() in ("br", "div", "li", "p") else "", text)
    text = " ".join(html.unescape(text).split())
    return "" if text in ("_", "null", "undefined") else text  # what Xper writes for nothing


@dataclass(frozen=True)
class _Rule:
    controller: Element
    barring: frozenset[str]  # the controller's states under which the character does not apply


class _Key:
    def __init__(self, dataset: Element) -> None:
        self.by_id = {(each.tag, each.get("id")): each for each in dataset.iterfind(".//*[@id]")}
        self.descriptions = dataset.findall(".//CodedDescription")
        taxa, names = set[str](), set[str]()
        self.taxa = [distinct_name(self._taxon_name(each), taxa) for each in self.descriptions]
        self.characters = {each.get("id"): each for each in dataset.iterfind("Characters/*")}
        self.names = {each: distinct_name(self._label(each), names) for each in self.characters.values()}
        check_size(len(self.taxa), len(self.names) + len(dataset.findall("Characters/*/States/*")))
        self.cells: dict[Element, dict[int, list[Element]]] = defaultdict(lambda: defaultdict(list))
        for taxon, description in enumerate(self.descriptions):
            for cell in description.iterfind("SummaryData/*[@ref]"):
                self.cells[self._character(cell)][taxon].append(cell)
        self.rules = self._rules(dataset)
        self.shown: dict[Element, list[set[str]]] = {}
        graph = {each: [rule.controller for rule in self.rules[each]] for each in self.names}
        try:
            for character in TopologicalSorter(graph).static_order():
                self.shown[character] = [self._shown(character, taxon) for taxon in range(len(self.taxa))]
        except CycleError as error:
            raise InvalidInput(f"{self.names[error.args[1][0]]!r} depends on itself.") from error

    def _character(self, reference: Element) -> Element:
        if reference.get("ref") not in self.characters:
            raise InvalidInput(f"The character {reference.get('ref')!r} is used, but not defined.")
        return self.characters[reference.get("ref")]

    def _label(self, element: Element) -> str:
        shared = self.by_id.get(("StateDefinition", element.get("ref")))
        label = _text(element, "Representation/Label") or _text(shared, "Representation/Label")
        return label or element.get("id", element.tag)

    def _taxon(self, description: Element) -> Element | None:
        scope = description.find("Scope/TaxonName")
        return None if scope is None else self.by_id.get(("TaxonName", scope.get("ref")))

    def _taxon_name(self, description: Element) -> str:
        taxon = self._taxon(description)
        own = _text(description, "Representation/Label")
        return own or self._label(description if taxon is None else taxon)

    def _rules(self, dataset: Element) -> dict[Element, list[_Rule]]:
        owners = {state: each for each in self.names for state in _state_ids(each)}
        rules = defaultdict(list)
        for leaf in dataset.iterfind("CharacterTrees//CharNode[Character]"):
            for condition in (
                each for node in self._lineage(leaf) for each in node.iterfind("DependencyRules/*")
            ):
                listed = {state.get("ref", "") for state in condition.iterfind("State")}
                if unknown := listed - owners.keys():
                    raise InvalidInput(f"The state {min(unknown)!r} is used in a rule, but not defined.")
                for controller in dict.fromkeys(owners[state] for state in sorted(listed)):
                    others = set(_state_ids(controller)) - listed
                    barring = others if condition.tag == "OnlyApplicableIf" else listed
                    character = self._character(leaf.findall("Character")[0])
                    if controller is not character:
                        rules[character].append(_Rule(controller, frozenset({*barring, NOT_APPLICABLE})))
        return rules

    def _lineage(self, node: Element | None) -> Iterator[Element]:
        """A node of a character tree and those above it, whose rules it inherits."""
        seen = set()
        while node is not None and node not in seen:
            yield node
            seen.add(node)
            parent = node.find("Parent")
            node = None if parent is None else self.by_id.get(("Node", parent.get("ref")))

    def _parts(self, character: Element, taxon: int, tag: str) -> list[Element]:
        return [part for cell in self.cells[character].get(taxon, ()) for part in cell.iterfind(tag)]

    def _shown(self, character: Element, taxon: int) -> set[str]:
        """The ids of the states that a taxon can show. None at all means unknown."""
        states = {state.get("ref", "") for state in self._parts(character, taxon, "State")}
        if states and (unknown := states.difference(_state_ids(character))):
            name = self.names[character]
            raise InvalidInput(f"{self.taxa[taxon]!r} has the state {min(unknown)!r}, which {name!r} lacks.")
        barred = any(
            status.get("code") == "NotApplicable" for status in self._parts(character, taxon, "Status")
        )
        for rule in self.rules[character]:
            controlling = self.shown[rule.controller][taxon]
            # Where the controller varies, the character applies to some specimens only.
            barred |= bool(controlling & rule.barring) and (bool(states) or controlling <= rule.barring)
        return states | {NOT_APPLICABLE} if barred else states

    def asked(self, character: Element) -> Asked | None:
        asked = (
            self._measure(character) if character.tag == "QuantitativeCharacter" else self._choice(character)
        )
        if asked is None or asked.trait is None:
            return None
        after = next((self.names[rule.controller] for rule in self.rules[character]), None)
        detail = _text(character, "Representation/Detail")
        return replace(asked, trait=replace(asked.trait, after=after), help=detail)

    def _choice(self, character: Element) -> Asked | None:
        shown, taken = self.shown[character], set[str]()
        if not set().union(*shown) - {NOT_APPLICABLE}:
            return None
        labels = {
            each.get("id"): distinct_name(self._label(each), taken) for each in character.iterfind("States/*")
        }
        if any(NOT_APPLICABLE in states for states in shown):
            labels[NOT_APPLICABLE] = distinct_name(NOT_APPLICABLE, taken)
        grid = np.array([[state in states for states in shown] for state in labels])
        name = self.names[character]
        return ask_choice(name, list(labels.values()), grid, np.array(list(map(bool, shown))), wording=name)

    def _measure(self, character: Element) -> Asked | None:
        low, high = np.array([self._range(character, taxon) for taxon in range(len(self.taxa))]).T
        if np.isnan(low).all():
            return None
        unit = _text(character, "MeasurementUnit/Label[@role='Abbrev']") or _text(
            character, "MeasurementUnit/Label"
        )
        return ask_measure(self.names[character], low, high, unit=unit, wording=self.names[character])

    def _range(self, character: Element, taxon: int) -> tuple[float, float]:
        """The extremes, or else the usual range, or else the mean with two standard deviations."""
        stated: dict[str | None, list[float]] = defaultdict(list)
        for measure in self._parts(character, taxon, "Measure[@value]"):
            text = measure.get("value", "").replace(",", ".")
            try:
                value = float(text or "nan")
            except ValueError as error:
                where = f"{self.names[character]!r} of {self.taxa[taxon]!r}"
                raise InvalidInput(f"{where} is {text[:80]!r}, which is not a number.") from error
            if math.isfinite(value):
                stated[measure.get("type")].append(value)
        lower, upper, central = (
            next((stated[kind] for kind in kinds if kind in stated), [])
            for kinds in (_LOWER, _UPPER, _CENTRAL)
        )
        if not (lower or upper or central):
            return math.nan, math.nan
        spread = 2 * max(stated["SD"], default=0)
        low = min(lower, default=min(central, default=-math.inf) - spread)
        high = max(upper, default=max(central, default=math.inf) + spread)
        return min(low, high), max(low, high)

    def addresses(self, tag: str, accept: Callable[[str], str | None]) -> dict[str, str]:
        """Each taxon's first picture or link that is allowed. Nothing is fetched."""
        found: dict[str, str] = {}
        for name, description in zip(self.taxa, self.descriptions, strict=True):
            holders = [each for each in (description, self._taxon(description)) if each is not None]
            for mention in (each for holder in holders for each in holder.iterfind(f"*/{tag}")):
                source = self.by_id.get((tag, mention.get("ref")), mention).find("Source")
                href = mention.get("href", "") if source is None else unquote(source.get("href", ""))
                if address := accept(href):
                    found.setdefault(name, address)
        return found


def _state_ids(character: Element) -> list[str]:
    return [state.get("id", "") for state in character.iterfind("States/*")]
