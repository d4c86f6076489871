"""Reads a key back from its file, as a person would, knowing nothing of how it was made."""

import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from markdown_it import MarkdownIt

from wilkins_shared.tables.asking import Asked, ask_choice, ask_measure
from wilkins_shared.tables.assembly import assemble
from wilkins_shared.tables.traits import NOT_APPLICABLE, Choice, Measure

OWN_TAGS = {"html", "meta", "title", "style", "h1", "h2", "p", "ol", "ul", "li", "span", "a", "strong", "em"}


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = ElementTree.TreeBuilder()
        self.tree.start("page", {})

    def handle_starttag(self, tag, attributes):
        assert tag in OWN_TAGS
        if tag != "meta":
            self.tree.start(tag, dict(attributes))

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def _text(element):
    return "".join(element.itertext())


class PrintedKey:
    def __init__(self, text, ending):
        parser = _Parser()
        parser.feed(MarkdownIt().enable("strikethrough").render(text) if ending == ".md" else text)
        page = parser.tree.end("page")
        self.title, self.introduction = _text(page.find(".//h1")), _text(page.find(".//p"))
        self.text = " ".join(_text(page).split())
        self.steps = {}  # by number: the question, and by answer a step's number or a list of names
        for number, step in enumerate(page.findall(".//ol/li"), 1):
            assert step.get("id", f"step-{number}") == f"step-{number}"
            asked = _text(step).strip().split("\n")[0]
            self.steps[number] = (
                re.sub(r" \(from [\d, ]+\)$", "", asked),
                dict(map(self._lead, step.find("ul"))),
            )
        groups = page.findall("./ul/li") + page.findall("./html/ul/li")
        self.lookalikes = [list(map(_text, group.iter("strong"))) for group in groups]
        self.mean_path = float(re.search(r"mean path is ([\d.]+)", self.introduction)[1])
        self.longest_path = int(re.search(r"longest is (\d+)", self.introduction)[1])

    @staticmethod
    def _lead(lead):
        answer = _text(lead[0]) if lead.find("span") is not None else lead.text.rpartition(" → ")[0]
        if names := list(map(_text, lead.iter("strong"))):
            return answer, names
        number = int(_text(lead).rpartition("go to ")[2])
        assert all(link.get("href") == f"#step-{number}" for link in lead.iter("a"))
        return answer, number

    def follow(self, table, row, number=1, chance=1.0):
        """Every way that this item can go: the names at its end, its length, and its chance at even odds."""
        if not self.steps:
            yield table.items, 0, chance
            return
        question, leads = self.steps[number]
        answers = true_answers(table, row, question, leads)
        assert answers
        for answer in answers:
            if isinstance(end := leads[answer], list):
                yield end, 1, chance / len(answers)
            else:
                assert end > number
                for names, length, share in self.follow(table, row, end, chance / len(answers)):
                    yield names, length + 1, share


def true_answers(table, row, question, offered):
    trait = table.trait_named(question)
    if trait is None:
        yes = table.chances((row, table.question_pool.index(question)))
        return [answer for answer, never in (("yes", 0), ("no", 1)) if yes != never]
    if isinstance(trait, Choice):
        cells = table.chances((row, list(map(table.question_pool.index, trait.questions))))
        return [option for option, cell in zip(trait.options, cells, strict=True) if cell != 0]
    low, high = np.nan_to_num(trait.low[row], nan=-1e99), np.nan_to_num(trait.high[row], nan=1e99)

    def fits(answer):
        if answer == NOT_APPLICABLE:
            return table.may_lack(trait)[row] or np.isnan(trait.high[row])
        if trait.is_inapplicable[row]:
            return False
        value = float(re.search(r"-?[\d.]+", answer)[0])
        return low < value if "under" in answer else high >= value if "or more" in answer else low == value

    return list(filter(fits, offered))


def random_table(seed, doubt):
    """A share `doubt` of the cells is blank, graded, of several states or a range."""
    random = np.random.default_rng(seed)
    size = int(random.integers(2, 25))

    def doubted():
        return (random.random(size) < doubt) & (np.arange(size) > 0)

    columns = []
    for number in range(random.integers(1, 6)):
        chances = np.where(
            doubted(), random.choice([np.nan, 0.1, 0.5, 0.75], size), random.random(size) < 0.4
        )
        columns.append(Asked("", [f"question {number}?"], chances[None]))
    shown = (random.integers(4, size=size) == np.arange(4)[:, None]) | [doubted() for _ in range(4)]
    columns.append(ask_choice("colour", ["red", "tan", "blue", "grey"], shown, ~doubted()))
    for heading, step in [("legs", 1), ("mass", 0.37)][: seed % 3]:
        low = np.where(doubted(), np.nan, step * random.integers(-1, 5, size))
        columns.append(ask_measure(heading, low, low + step * doubted() * 2, unit="kg" * (step < 1)))
    if seed % 2:
        columns = [replace(column, cost=random.choice([0.5, 1, 4])) for column in columns]
    table = assemble(Path(), [f"item {row}" for row in range(size)], columns)
    return replace(table, priors=random.lognormal(0, 3, size) if seed % 4 > 1 else None)


def can_differ(table, first, second):
    """Whether some question has no answer that both rows can give."""
    covered = {text for trait in table.traits for text in trait.questions}
    for text in set(table.askable_pool.names) - covered:
        if isinstance(trait := table.trait_named(text), Measure):
            low, high = trait.low[[first, second]], trait.high[[first, second]]
            is_apart = (high < low[::-1]).any() or (
                trait.is_inapplicable[[first, second]].any() and not np.isnan(high).any()
            )
            if is_apart and not table.may_lack(trait)[[first, second]].all():
                return True
        elif set(true_answers(table, first, text, ())).isdisjoint(true_answers(table, second, text, ())):
            return True
    return False
