"""What one SDD cell says: states with their modifiers, or statistics in a unit."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.asking import ONE_OF_SEVERAL
from wilkins_shared.tables.files.matrix import PLAIN, Character
from wilkins_shared.tables.files.sdd_document import Document

UNUSUAL = 1 - ONE_OF_SEVERAL  # the chance of a rare, doubted or mistaken state, which must not lose the taxon
PREFIXES = {
    "": ("", 0),
    "none": ("", 0),
    "pico": ("p", -12),
    "nano": ("n", -9),
    "micro": ("µ", -6),
    "milli": ("m", -3),
    "centi": ("c", -2),
    "deci": ("d", -1),
    "deca": ("da", 1),
    "hecto": ("h", 2),
    "kilo": ("k", 3),
    "mega": ("M", 6),
    "giga": ("G", 9),
}
# A confidence interval bounds the mean, and so says no more of a specimen than the mean does.
_CENTRAL = re.compile(r"(H|Geo|Interq)?Mean|Median|Mode|Value|\w*Central\w*|ConfInterval\w*")
_LOWER = re.compile(r"(?!ConfInterval)\w*(Lower|MinusSD)")
_UPPER = re.compile(r"(?!ConfInterval)\w*(Upper|PlusSD)")


class Cells:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.left_out: dict[str, None] = {}  # in order, and each once

    def states(
        self, cells: Sequence[Element], character: Character, ids: Mapping[str, str]
    ) -> dict[str, float]:
        """The chance of each state, or nothing if they are unknown. `ids` has every name of each state."""
        shown: dict[str, float] = {}
        order, is_all_doubted = list(character.states), True
        for cell in cells:
            listed = {}
            for state in cell.iterfind("State"):
                if (ref := state.get("ref", "")) not in ids:
                    raise InvalidInput(f"has the state {ref!r}, which {character.name!r} lacks.")
                effects = list(map(self._effect, [*state.iterfind("Modifier"), *cell.iterfind("Modifier")]))
                if any(kind == "unscoped" for kind, _ in effects):
                    return {}
                is_all_doubted &= any(kind == "Certainty" for kind, _ in effects)
                listed[ids[ref]] = min((chance for _, chance in effects), default=PLAIN)
            if listed and cell.get("statemodel") == "Between":
                places = sorted(map(order.index, listed))
                listed = dict.fromkeys(order[places[0] : places[-1]], max(listed.values())) | listed
            shown |= {state: max(chance, shown.get(state, 0)) for state, chance in listed.items() if chance}
        return {} if is_all_doubted and len(shown) == len(order) else shown

    def _effect(self, use: Element) -> tuple[str, float]:
        """A modifier's class, and the chance that it leaves to its state."""
        modifier = self._document.target(use)
        if modifier is None:
            raise InvalidInput(f"has the modifier {use.get('ref')!r}, which is not defined.")
        kind, label = modifier.findtext("ModifierClass", "").strip(), self._document.label(modifier)
        if label.lower() in ("unscoped", "not scoped"):  # Lucid's mark for a cell that was not scored
            return "unscoped", PLAIN
        if kind == "TreatAsMisinterpretation":
            return kind, UNUSUAL
        usual = next((each.attrib for each in modifier.iterfind("ProportionRange")), {})
        ends = [_number(use.get(end, usual.get(f"{end}estimate", ""))) for end in ("lower", "upper")]
        if kind in ("Frequency", "Certainty") and (middle := sum(ends) / 2) >= 0:
            return kind, PLAIN if middle >= ONE_OF_SEVERAL else middle and max(middle, UNUSUAL)
        self.left_out[f"the modifier {label or use.get('ref')!r}"] = None
        return kind, PLAIN

    def unit(self, definition: Element) -> str:
        text = self._document.text
        unit = text(definition, "MeasurementUnit/Label[@role='Abbrev']") or text(
            definition, "MeasurementUnit/Label"
        )
        prefix = _prefix(definition.find("Default"))
        symbol = PREFIXES[prefix][0]
        if not symbol or unit.startswith(prefix) or unit in (symbol + base for base in "mglLs"):
            return unit
        return (prefix if len(unit) > 3 or not unit else symbol) + unit

    def range(self, cells: Sequence[Element], definition: Element) -> tuple[float, float] | None:
        """The span of all the cells' ranges, in the character's unit."""
        usual, ends = _prefix(definition.find("Default")), list[float]()
        for cell in cells:
            if any(self._effect(use)[0] == "unscoped" for use in cell.iterfind("Modifier")):
                return None
            power = PREFIXES[_prefix(cell) or usual][1] - PREFIXES[usual][1]
            ends += [float(f"{end * 10**power:.15g}") if power else end for end in self._ends(cell)]
        is_known = any(map(math.isfinite, ends)) and (min(ends), max(ends)) != (-math.inf, math.inf)
        return (min(ends), max(ends)) if is_known else None

    def _ends(self, cell: Element) -> list[float]:
        """The extremes, or else the usual range, or else the middle with two standard deviations."""
        stated = defaultdict[str, list[float]](list)
        for measure in (cell, *cell.iterfind("Measure"), *cell.iterfind("PMeasure")):
            if math.isfinite(value := _number(measure.get("value", ""))):
                stated[measure.get("type", "Value").rpartition(":")[2]].append(value)

        def values(kinds: re.Pattern[str]) -> list[float]:
            return [value for kind in stated if kinds.fullmatch(kind) for value in stated[kind]]

        lower = stated.get("Min") or values(_LOWER)
        upper = stated.get("Max") or values(_UPPER)
        central = values(_CENTRAL)
        if not (lower or upper or central):
            self.left_out |= {f"the statistic {kind!r}": None for kind in stated}
            return []
        spread = 2 * max(stated.get("SD", [0]))
        return [
            min(lower, default=min(central, default=-math.inf) - spread),
            max(upper, default=max(central, default=math.inf) + spread),
        ]


def _prefix(holder: Element | None) -> str:
    prefix = "" if holder is None else holder.findtext("MeasurementUnitPrefix", "").strip().lower()
    if prefix not in PREFIXES:
        raise InvalidInput(f"has the unit prefix {prefix!r}, which Wilkins does not know.")
    return prefix


def _number(text: str) -> float:
    try:
        return float(text.replace(",", ".") or "nan")
    except ValueError as error:
        raise InvalidInput(f"is {text[:80]!r}, which is not a number.") from error
