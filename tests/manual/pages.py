"""Reads the manual's Markdown: its links, and the code under each heading."""

import re

from markdown_it import MarkdownIt

from tests.support.paths import CHECKOUT

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md"), *CHECKOUT.glob("wilkins/data/*.md")])


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    spans = [span for token in tokens(page) for span in token.children or ()]
    return [target for span in spans if (target := span.attrs.get("href") or span.attrs.get("src"))]


def sections(page):
    """The code blocks under each heading, by the anchor that GitHub gives it."""
    found, blocks = {}, []
    for token in (stream := iter(tokens(page))):
        if token.type == "heading_open":
            anchor = re.sub(r"[^\w -]", "", next(stream).content.lower()).replace(" ", "-")
            found.setdefault(anchor, blocks := [])
        elif token.type == "fence":
            blocks.append(token)
    return found
