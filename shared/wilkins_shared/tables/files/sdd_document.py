"""The XML of an SDD file: its one dataset, its references, and its texts in the key's language."""

import re
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files.matrix import plain_text

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SCIENTIFIC = "zxx"  # the language code of a taxon's name
_NOTHING = ("", "_", "null", "undefined")  # as Xper writes it


class Document:
    def __init__(self, data: bytes) -> None:
        self.root = _parse(data)
        datasets = [
            each for each in self.root.iter("Dataset") if each.find(".//CodedDescription") is not None
        ]
        if len(datasets) != 1:
            raise InvalidInput(
                f"XML must be SDD with one Dataset of CodedDescriptions. This has {len(datasets)}. "
                "Export one matrix key as SDD from the program that made it."
            )
        self.dataset = datasets[0]
        self._language = _language(self.dataset)
        # Lucid defines its modifiers in a dataset of their own.
        scopes = self.root, self.dataset
        self._by_id = {
            (each.tag, each.get("id")): each for scope in scopes for each in scope.iterfind(".//*[@id]")
        }

    def target(self, reference: Element | None, tag: str = "") -> Element | None:
        """What a `ref` points to, which has the reference's own tag unless another is given."""
        return None if reference is None else self._by_id.get((tag or reference.tag, reference.get("ref")))

    def lineage(self, node: Element | None) -> Iterator[Element]:
        """A node of a tree, and then those above it."""
        seen = set()
        while node is not None and node not in seen:
            yield node
            seen.add(node)
            node = self.target(node.find("Parent"), "Node")

    def texts(self, element: Element | None, path: str) -> list[str]:
        """The different texts there: a scientific name first, then those in the key's language."""

        def rank(text: Element) -> tuple[bool, bool, bool]:
            language = _language(text) or self._language
            is_short = text.get("role") in ("Abbrev", "Token", "Sort")
            return is_short, language != _SCIENTIFIC, language != self._language

        found = [] if element is None else sorted(element.iterfind(path), key=rank)
        texts = (plain_text("".join(each.itertext())) for each in found)
        return list(dict.fromkeys(text for text in texts if text not in _NOTHING))

    def text(self, element: Element | None, path: str) -> str:
        return next(iter(self.texts(element, path)), "")

    def label(self, element: Element | None) -> str:
        return self.text(element, "Representation/Label")

    def detail(self, element: Element | None) -> str:
        return self.text(element, "Representation/Detail")

    def media(self, *holders: Element | None) -> list[str]:
        """The addresses of their pictures, those marked as primary first."""
        mentions = [
            each for holder in holders if holder is not None for each in holder.iterfind("*/MediaObject")
        ]
        mentions.sort(key=lambda each: each.get("role") != "Primary")
        objects = (
            each for mention in mentions for each in (mention, self.target(mention)) if each is not None
        )
        return [unquote(source.get("href", "")) for each in objects for source in each.iterfind("Source")]


def _parse(data: bytes) -> Element:
    try:
        root = fromstring(data)
    except DefusedXmlException as error:
        raise InvalidInput("It declares XML entities, which Wilkins does not expand.") from error
    except (ParseError, ValueError, LookupError) as error:
        raise InvalidInput(f"It is not well-formed XML ({error}).") from error
    for element in root.iter():  # each version of SDD has its own namespace
        element.tag = element.tag.rpartition("}")[2]
    return root


def _language(element: Element) -> str:
    return re.split("[-_]", element.get(_LANGUAGE, "").lower())[0]
