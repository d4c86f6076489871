"""Reads a key back from its file, as a person would, knowing nothing of how it was made."""

import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
from markdown_it import MarkdownIt

from wilkins_shared.tables.traits import Choice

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
        value = float(re.search(r"-?[\d.]+", answer)[0])
        return low < value if "under" in answer else high >= value if "or more" in answer else low == value

    return list(filter(fits, offered))
