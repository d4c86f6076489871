"""Reads the openly licensed dictionaries behind the Kaggle agent's data. See wilkins/data/VOCABULARY.md."""

import gzip
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from wordfreq import word_frequency

# WordNet's lexicographer files, and how likely each kind of noun is to be a "thing" in a guessing game.
ANIMAL, ARTIFACT, BODY, FOOD, LOCATION, OBJECT, PERSON, PLANT, SUBSTANCE = 5, 6, 8, 13, 15, 17, 18, 20, 27
THINGNESS = {
    ARTIFACT: 1,
    FOOD: 1,
    ANIMAL: 0.6,
    PLANT: 0.5,
    SUBSTANCE: 0.4,
    OBJECT: 0.5,
    BODY: 0.4,
    PERSON: 0.08,
}
ABSTRACT = 0.03
OFFENSIVE = re.compile(r";u (06718862|07124340|06717170)")  # slurs, obscenities and disparagements
NAME_FORM = re.compile(r"[a-z][a-z'.-]*(?: [a-z][a-z'.-]*){0,3}")


@dataclass(frozen=True)
class Synset:
    kind: int
    names: list[str]  # as WordNet spells them
    parents: list[str]
    is_instance: bool
    is_offensive: bool
    gloss: str


def plain(name: str) -> str:
    return (
        unicodedata.normalize("NFKD", name)
        .encode("ascii", "ignore")
        .decode()
        .lower()
        .replace("_", " ")
        .strip()
    )


def plural(name: str) -> str:
    if re.search(r"[^aeiou]y$", name):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")


@cache
def frequency(word: str) -> float:
    """Uses in a million words."""
    return 1e6 * word_frequency(word, "en")


class Lexicon:
    """`share` is where Debian's packages put their files."""

    def __init__(self, share: Path) -> None:
        self.share = share

    def _wordnet(self, file: str) -> Iterator[str]:
        lines = (self.share / "wordnet" / file).read_text(encoding="utf-8").splitlines()
        return (line for line in lines if not line.startswith(" "))

    @cached_property
    def synsets(self) -> dict[str, Synset]:
        found = {}
        for line in self._wordnet("data.noun"):
            head, _, gloss = line.partition(" | ")
            fields = head.split()
            names = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            parents = re.findall(r" @i? (\d+)", head)
            found[fields[0]] = Synset(
                int(fields[1]), names, parents, " @i " in head, bool(OFFENSIVE.search(head)), gloss
            )
        return found

    @cached_property
    def senses(self) -> dict[str, list[str]]:
        """Each noun's synsets, the commonest first."""
        rows = map(str.split, self._wordnet("index.noun"))
        return {plain(row[0]): row[-int(row[2]) :] for row in rows if NAME_FORM.fullmatch(plain(row[0]))}

    @cached_property
    def offensive(self) -> set[str]:
        nouns = [noun for noun, senses in self.senses.items() if self.synsets[senses[0]].is_offensive]
        return {*nouns, *map(plural, nouns)}

    @cached_property
    def adjectives(self) -> set[str]:
        return {line.split()[0] for line in self._wordnet("index.adj")}

    @cached_property
    def noun_share(self) -> dict[str, float]:
        """The share of each noun's uses in WordNet's tagged texts in which it is a noun."""
        uses: dict[str, Counter[bool]] = defaultdict(Counter)
        for key, _, count in map(str.split, self._wordnet("cntlist.rev")):
            uses[plain(key.partition("%")[0])]["%1" in key] += int(count)
        return {noun: (uses[noun][True] + 2) / (uses[noun].total() + 2) for noun in self.senses}

    @cached_property
    def thingness(self) -> dict[str, float]:
        """For each noun, from 0 to 1: how surely it names a thing."""

        def of_sense(noun: str, synset: Synset) -> float:
            is_common = any(name.islower() for name in synset.names if plain(name) == noun) or " " in noun
            if synset.is_instance or noun.startswith(("genus ", "family ", "order ")):
                return ABSTRACT
            return THINGNESS.get(synset.kind, ABSTRACT) * (1 if is_common else 0.3)

        def of_noun(noun: str) -> float:
            scores = [of_sense(noun, self.synsets[sense]) for sense in self.senses[noun]]
            return max(score / rank for rank, score in enumerate(scores, start=1))

        return {noun: of_noun(noun) * self.noun_share[noun] ** 0.5 for noun in self.senses}

    @cached_property
    def _wiktionary(self) -> str:
        return gzip.decompress((self.share / "dictd/freedict-eng-fin.dict.dz").read_bytes()).decode()

    @cached_property
    def _edict_glosses(self) -> list[set[str]]:
        """The English of each Japanese noun, with no asides. Spellings of one entry count once."""
        lines = (self.share / "edict/edict").read_text(encoding="euc_jp", errors="replace").splitlines()
        entries = sorted({line.partition(" /")[2] for line in lines if re.search(r"/\(n[,)]", line)})
        return [set(map(plain, re.sub(r"\([^()]*\)", "", entry).split("/"))) for entry in entries]

    @cached_property
    def listings(self) -> Counter[str]:
        """How many of the three dictionaries list each noun: a measure of how familiar it is."""
        wiktionary = set(map(plain, re.findall(r"^([^/<\n]+).*<p?n>$", self._wiktionary, re.MULTILINE)))
        edict = Counter(gloss for entry in self._edict_glosses for gloss in entry)
        repeated = [gloss for gloss, count in edict.items() if count > 1]
        return Counter(filter(NAME_FORM.fullmatch, [*self.senses, *wiktionary, *edict, *repeated]))

    def mentions(self) -> Counter[tuple[str, str]]:
        """Pairs of neighbouring words in the dictionaries' definitions and longer names."""
        texts = [*(synset.gloss for synset in self.synsets.values()), self._wiktionary, *self.listings]
        text = "\n".join([*texts, *(gloss for entry in self._edict_glosses for gloss in sorted(entry))])
        return Counter(re.findall(r"\b([a-z]{3,}) (?=([a-z]{3,})\b)", text))
