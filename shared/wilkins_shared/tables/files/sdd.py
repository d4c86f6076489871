"""SDD 1.1 (Structured Descriptive Data), in which Xper, Lucid and others exchange identification keys."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from xml.etree.ElementTree import Element

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files.matrix import Character, Matrix, Rule, State, Taxon, unused
from wilkins_shared.tables.files.sdd_cells import Cells
from wilkins_shared.tables.files.sdd_document import Document
from wilkins_shared.tables.names import name_key

_ASKED = ("CategoricalCharacter", "QuantitativeCharacter")
_STATING = ("State", "Measure", "PMeasure", "Status")


class _Item(NamedTuple):
    name: Element | None  # its TaxonName
    description: Element | None
    above: list[Element]  # the descriptions of its groups, the nearest first


def read_sdd(data: bytes) -> Matrix:
    return _Reader(Document(data)).matrix()


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document, self.dataset, self.cells = document, document.dataset, Cells(document)
        self.left_out: list[str] = []
        self.definitions = {each.get("id", ""): each for each in self.dataset.iterfind("Characters/*")}
        self.characters: dict[str, Character] = {}
        self.state_ids: dict[str, dict[str, str]] = {}  # by character: each state's id, by that or its `ref`

    def matrix(self) -> Matrix:
        for key, name in self._character_names().items():
            if self.definitions[key].tag in _ASKED:
                self.characters[key] = self._character(key, name)
            else:
                self.left_out.append(f"the text character {name!r}")
        self._add_rules()
        items = self._items()
        taxa = self._taxa(items)
        for number, (item, taxon) in enumerate(zip(items, taxa, strict=True)):
            stated: dict[str, list[Element]] = {}
            for description in item.above if item.description is None else [item.description, *item.above]:
                stated = self._stated(description) | stated
            for key, cells in stated.items():
                self._score(key, number, taxon.name, cells)
        for path, noun, rest in (
            (".//SummaryData//Note", "note", "on cells"),
            (".//SummaryData//Rating", "rating", "of characters"),
            (".//IdentificationKey", "key", "of numbered steps"),
        ):
            self.left_out += unused(len(self.dataset.findall(path)), noun, rest)
        return Matrix(taxa, list(self.characters.values()), [*self.left_out, *self.cells.left_out])

    def _character_names(self) -> dict[str, str]:
        """In Lucid, "Colour" means that of the group above it. Elsewhere the group settles only a clash."""
        document = self.document
        names = {key: document.label(each) or key for key, each in self.definitions.items()}
        uses = Counter(map(name_key, names.values()))
        is_lucid = any("lucid" in each.get("name", "").lower() for each in document.root.iter("Generator"))
        groups: dict[str, list[str]] = {}
        for key, leaf in self._leaves():
            concepts = (document.target(node.find("DescriptiveConcept")) for node in document.lineage(leaf))
            groups[key] = groups.get(key) or list(filter(None, map(document.label, concepts)))[::-1]
        return {
            key: ": ".join([*groups.get(key, ()), name]) if is_lucid or uses[name_key(name)] > 1 else name
            for key, name in names.items()
        }

    def _leaves(self) -> Iterator[tuple[str, Element]]:
        for leaf in self.dataset.iterfind("CharacterTrees//CharNode"):
            for reference in leaf.iterfind("Character"):
                yield reference.get("ref", ""), leaf

    def _character(self, key: str, name: str) -> Character:
        document, definition = self.document, self.definitions[key]
        with _about(repr(name)):
            character = Character(name, help=document.detail(definition), unit=self.cells.unit(definition))
        ids = self.state_ids[key] = {}
        for state in definition.iterfind("States/*"):
            shared, own = document.target(state, "StateDefinition"), state.get("id") or state.get("ref", "")
            ids |= {state.get("ref", own): own, own: own}
            character.states[own] = State(
                document.label(state) or document.label(shared) or own,
                document.detail(state) or document.detail(shared),
                document.media(state, shared),
            )
        return character

    def _add_rules(self) -> None:
        """A rule on a node of a character tree holds for every character below it."""
        owners = defaultdict[str, list[tuple[Character, str]]](list)
        for key, ids in self.state_ids.items():
            for ref, state in ids.items():
                owners[ref].append((self.characters[key], state))
        for key, leaf in self._leaves():
            if (character := self.characters.get(key)) is None:
                continue
            for condition in (
                each for node in self.document.lineage(leaf) for each in node.iterfind("DependencyRules/*")
            ):
                listed = defaultdict[Character, set[str]](set)
                refs = [state.get("ref", "") for state in condition.iterfind("State")]
                if unknown := [ref for ref in refs if ref not in owners]:
                    raise InvalidInput(f"The state {unknown[0]!r} is used in a rule, but not defined.")
                if any(len(owners[ref]) > 1 for ref in refs):
                    self.left_out.append(
                        f"a rule for {character.name!r}, whose state several characters share"
                    )
                    continue
                for controller, state in (owners[ref][0] for ref in refs):
                    if controller is not character:
                        listed[controller].add(state)
                character.rules += _rules(condition.tag, listed)

    def _items(self) -> list[_Item]:
        """A taxon with a described one below it is a group, and its members are the items."""
        document, descriptions = self.document, self.dataset.findall(".//CodedDescription")
        names = {each: self._scope(each) for each in descriptions}
        described = defaultdict[Element | None, list[Element]](list)
        for description, name in names.items():
            described[name].append(description)
        above = self._ancestors()
        groups = {group for name in described for group in above.get(name, ())}
        parents = {parent for ancestors in above.values() for parent in ancestors}

        def inherited(name: Element | None) -> list[Element]:
            return [each for group in above.get(name, ()) for each in described.get(group, ())]

        items = [_Item(name, each, inherited(name)) for each, name in names.items() if name not in groups]
        for name in self.dataset.iterfind("TaxonNames/TaxonName"):
            if name in groups:
                self.left_out.append(f"the group {document.label(name)!r}")
            elif name in described:
                continue
            elif name not in parents and inherited(name) and above[name][0] in groups:
                items.append(_Item(name, None, inherited(name)))
            else:
                self.left_out.append(f"the undescribed taxon {document.label(name)!r}")
        return items

    def _scope(self, description: Element) -> Element | None:
        names = description.findall("Scope/TaxonName")
        return self.document.target(names[0]) if len(names) == 1 else None

    def _ancestors(self) -> dict[Element | None, list[Element]]:
        """By TaxonName, the nearest first, in the first hierarchy that is no mere subset."""
        document, above = self.document, dict[Element | None, list[Element]]()
        trees = self.dataset.iterfind("TaxonHierarchies/TaxonHierarchy")
        for tree in [each for each in trees if "Subset" not in each.findtext("TaxonHierarchyType", "")][:1]:
            for node in tree.iterfind("Nodes/Node"):
                own, *others = (document.target(each.find("TaxonName")) for each in document.lineage(node))
                if own is not None:
                    above[own] = [each for each in others if each is not None and each is not own]
        return above

    def _taxa(self, items: list[_Item]) -> list[Taxon]:
        """An item has its taxon's name, unless several share that, as a male and a female may."""
        document, uses = self.document, Counter(item.name for item in items)
        prose = {self._scope(each): each for each in self.dataset.iterfind(".//NaturalLanguageDescription")}
        prose.pop(None, None)
        taxa = []
        for number, (name, description, _) in enumerate(items, 1):
            labels, own = (document.texts(each, "Representation/Label") for each in (name, description))
            if uses[name] > 1 or not labels:
                labels = list(dict.fromkeys([*own[:1], *labels, *own[1:]])) or [f"taxon {number}"]
            detail = document.detail(description) or document.detail(name)
            holders = [each for each in (description, name) if each is not None]
            taxa.append(
                Taxon(
                    labels[0],
                    "".join(labels[1:2]),
                    detail or document.text(prose.get(name), "NaturalLanguageData/Text"),
                    document.media(*holders),
                    [link.get("href", "") for holder in holders for link in holder.iterfind("Links/Link")],
                )
            )
        return taxa

    def _stated(self, description: Element) -> dict[str, list[Element]]:
        """By character. Xper writes an empty cell for what nobody has scored."""
        stated = defaultdict(list)
        for path in ("SummaryData/*[@ref]", "SampleData//SamplingUnit/*[@ref]"):
            for cell in description.iterfind(path):
                if (key := cell.get("ref", "")) not in self.definitions:
                    raise InvalidInput(f"The character {key!r} is used, but not defined.")
                if key in self.characters and (
                    cell.get("value") or any(part.tag in _STATING for part in cell)
                ):
                    stated[key].append(cell)
        return stated

    def _score(self, key: str, number: int, taxon: str, cells: list[Element]) -> None:
        character = self.characters[key]
        if any(cell.find("Status[@code='NotApplicable']") is not None for cell in cells):
            character.inapplicable.add(number)
        if self.definitions[key].tag == "CategoricalCharacter":
            with _about(repr(taxon)):
                character.shown[number] = self.cells.states(cells, character, self.state_ids[key])
        else:
            with _about(f"{character.name!r} of {taxon!r}"):
                if span := self.cells.range(cells, self.definitions[key]):
                    character.ranges[number] = span


def _rules(kind: str, listed: dict[Character, set[str]]) -> list[Rule]:
    """Any one of the listed states makes a character applicable, or inapplicable."""
    if kind == "OnlyApplicableIf" and listed:
        return [{controller: controller.states.keys() - states for controller, states in listed.items()}]
    return [{controller: states} for controller, states in listed.items()]


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{subject} {error}") from error
