"""Reads a Labyrinth's folder."""

import logging
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from wilkins.contests.labyrinth.contract import COLOURS, read_contract
from wilkins.contests.labyrinth.instance import (
    UNREAD,
    Candidates,
    Cases,
    Floats,
    Instance,
    Ints,
    Probes,
    Readings,
)
from wilkins.contests.labyrinth.records import BARE_IDS, SPELLINGS, Records, label_key, parse_mapping
from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.formats import is_gap

MAX_FEATURES, MAX_CHANNELS, MAX_RECEIVERS, MAX_READINGS = 32, 24, 500, 250_000
_PROBE_HEADING = re.compile(r"(?:probe|p|q|response|resp|reading|r|obs)?(?:probe|p)?0*(\d+)")

log = logging.getLogger(__name__)


class Catalogue:
    """The candidates or the probes: a row for each, which other files name by any of its ids."""

    def __init__(self, records: Records, role: str, count: int) -> None:
        self.records, self._role = records, role
        ids = records.labels(role, BARE_IDS)
        if len(set(ids)) < len(ids):
            repeated = next(name for row, name in enumerate(ids) if name in ids[:row])
            raise InvalidInput(f"{records.path} has two rows for {role} {repeated!r}.")
        if len(ids) != count:
            raise InvalidInput(f"{records.path} has {len(ids)} {role}s, but the contract says {count}.")
        # Ids that count from 0, such as 7 or C007, are the submission's indices. Failing that, rows are.
        digits = [re.sub(r"^\D*0*(?=\d)", "", name) for name in ids]
        if set(digits) == set(map(str, range(count))):
            records.rows = [records.rows[row] for row in np.argsort(list(map(int, digits)))]
        else:
            log.warning(
                "%s: the ids do not count from 0, so the order of the rows numbers them.", records.path
            )
        self._id_columns = records.columns(role, BARE_IDS)
        self.positions = {
            label_key(text): row
            for column in reversed(self._id_columns)
            for row, text in enumerate(records.texts(column))
        }

    def named_in(self, records: Records) -> Ints:
        expected = f"a {self._role} in {self.records.path.name}"
        column = records.column(self._role)
        return np.array(records.values(column, lambda text: self.positions.get(label_key(text)), expected))

    def features(self, *roles: str) -> Floats:
        """Every column that is mostly numbers and has no other meaning."""
        records = self.records
        taken = {*self._id_columns, *(column for role in roles for column in records.columns(role))}
        columns = []
        for column, key in enumerate(records.keys):
            if column in taken or key in ("", "unnamed0", *SPELLINGS["split"]):
                continue
            if 2 * sum(records.number(text) is not None for text in records.texts(column)) > len(
                records.rows
            ):
                columns.append(column)
            else:
                log.warning("%s: left out %r, which is not numbers.", records.path, records.headings[column])
        _within(len(columns), MAX_FEATURES, "features", records.path)
        features = np.array([records.values(column, records.number, "a number") for column in columns]).T
        if not columns or not np.ptp(features, axis=0).any():
            raise InvalidInput(f"{records.path} has no feature columns: none holds numbers that vary.")
        return features


class Dataset:
    """Each file is read when it is first needed."""

    def __init__(self, folder: Path, columns: Sequence[str] = ()) -> None:
        if not folder.is_dir():
            raise InvalidInput(
                f"{folder} is not a folder. Make one with: wilkins labyrinth generate --out DIR"
            )
        self.folder, self._mapping = folder, parse_mapping(columns)
        self.contract = read_contract(folder / "contract.json")

    @cached_property
    def _candidates(self) -> Catalogue:
        return Catalogue(self._records("candidates.csv"), "candidate", self.contract.candidates)

    @cached_property
    def _probes(self) -> Catalogue:
        return Catalogue(self._records("probes.csv"), "probe", self.contract.probes)

    @cached_property
    def costs(self) -> Ints:
        records = self._probes.records

        def cost(text: str) -> int | None:
            value = records.number(text)
            return int(value) if value and value % 1 == 0 and 0 < value <= 1000 else None

        return np.array(records.values(records.column("cost"), cost, "a whole cost from 1 to 1,000"))

    def instance(self) -> Instance:
        """The features, and the readings of `calibration.csv` and `dev_cases.csv` alone."""
        families = _numbered(self._candidates.records.labels("family"))
        channels = _numbered(self._probes.records.labels("channel"))
        _within(channels.max() + 1, MAX_CHANNELS, "channels", self._probes.records.path)
        return Instance(
            self.contract,
            Candidates(families, self._candidates.features("family")),
            Probes(self.costs, channels, self._probes.features("cost", "channel")),
            self._readings(),
        )

    def cases(self, path: Path) -> Cases:
        """A file with no split column is split by receiver."""
        records = Records(path, self._mapping)
        colours = self._colours(records)
        if colours is None:
            raise InvalidInput(f"{path} has no readings: it needs probe_0, probe_1, … or a responses column.")
        if splits := records.columns("split"):
            names = records.values(splits[0], lambda text: text.lower() or None, "a split")
        elif records.columns("receiver"):
            names = [f"receiver {label}" for label in records.labels("receiver")]
        else:
            names = ["all"] * len(colours)
        return Cases(self._candidates.named_in(records), colours, names)

    def _records(self, name: str) -> Records:
        return Records(self.folder / name, self._mapping)

    def _readings(self) -> Readings:
        records = self._records("calibration.csv")
        _within(len(records.rows), MAX_READINGS, "readings", records.path)
        labels = records.labels("receiver")
        colours = np.array(records.values(records.column("response"), self._colour, "red, amber or green"))
        dev, dev_labels = self._dev_cases()
        receivers = _numbered(labels + dev_labels)
        _within(receivers.max() + 1, MAX_RECEIVERS, "receivers", self.folder)
        readings = Readings(
            receivers[: len(labels)],
            self._candidates.named_in(records),
            self._probes.named_in(records),
            colours,
        ).where(colours != UNREAD)
        if dev:
            readings += dev.readings(receivers[len(labels) :])
        _within(len(readings), MAX_READINGS, "readings", self.folder)
        if not len(readings):
            raise InvalidInput(f"{records.path} has no readings: every response is blank.")
        return readings

    def _dev_cases(self) -> tuple[Cases | None, list[str]]:
        """With each case's receiver. Where none is named, each case is taken to have its own."""
        path = self.folder / "dev_cases.csv"
        records = Records(path, self._mapping) if path.exists() else None
        if records is None or (colours := self._colours(records)) is None:
            log.warning("%s is missing or has no readings, so only the calibration is fitted.", path)
            return None, []
        cases = Cases(self._candidates.named_in(records), colours, ["dev"] * len(colours))
        if records.columns("receiver"):
            return cases, records.labels("receiver")
        return cases, [f"case {case}" for case in range(len(colours))]

    def _colours(self, records: Records) -> Ints | None:
        """[case, probe], from a column for each probe or from one that lists them all."""
        probes = self.contract.probes
        columns = {self._probe_headed(records, column): column for column in range(len(records.headings))}
        if columns.keys() == {None}:
            lists = records.columns("responses")
            expected = f"a list of {probes} readings"
            return np.array(records.values(lists[0], self._colour_list, expected)) if lists else None
        if missing := [probe for probe in range(probes) if probe not in columns]:
            raise InvalidInput(f"{records.path} has no column for probe {missing[0]}.")
        expected = "red, amber or green"
        return np.array([records.values(columns[probe], self._colour, expected) for probe in range(probes)]).T

    def _probe_headed(self, records: Records, column: int) -> int | None:
        positions, numbered = self._probes.positions, _PROBE_HEADING.fullmatch(records.keys[column])
        named = positions.get(label_key(records.headings[column]))
        return positions.get(numbered[1], int(numbered[1])) if named is None and numbered else named

    def _colour_list(self, text: str) -> list[int | None] | None:
        words = re.findall(r"\w+", text)
        colours = list(map(self._colour, words[0] if len(words) == 1 else words))
        return colours if len(colours) == self.contract.probes and None not in colours else None

    def _colour(self, text: str) -> int | None:
        """A colour's name, its initial, or its place among the contract's responses."""
        key = label_key(text).replace("yellow", "amber")
        for position, name in enumerate(self.contract.responses):
            if key in (name, name[0], str(position)):
                return COLOURS.index(name)
        return UNREAD if is_gap(key) else None


def _numbered(labels: list[str]) -> Ints:
    """Shorter labels come first, so that numbers keep their order."""
    order = sorted(set(labels), key=lambda label: (len(label), label))
    numbers = {label: number for number, label in enumerate(order)}
    return np.array([numbers[label] for label in labels])


def _within(count: int, limit: int, what: str, path: Path) -> None:
    if count > limit:
        raise TooLarge(f"{path} has {count:,} {what}, over the limit of {limit:,}.")
