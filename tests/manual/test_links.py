"""Every link within the manual leads somewhere, and every page can be found."""

from urllib.parse import urlsplit

import pytest

from tests.manual.pages import PAGES, links, sections
from tests.support.paths import CHECKOUT


def is_broken(link, page):
    url = urlsplit(link)
    if url.scheme:
        return False
    target = page.parent / url.path if url.path else page
    return not target.exists() or bool(url.fragment and url.fragment not in sections(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_every_file_and_anchor_is_there(page):
    assert [link for link in links(page) if is_broken(link, page)] == []


def test_a_missing_file_or_anchor_would_be_noticed(tmp_path):
    (page := tmp_path / "a.md").write_text("# It's `here`\n[a](#its-here) [b](a.md#there) ![c](c.png)")
    assert [link for link in links(page) if is_broken(link, page)] == ["a.md#there", "c.png"]


def test_the_readme_leads_to_every_page():
    linked = {CHECKOUT / urlsplit(link).path for link in links(CHECKOUT / "README.md")}
    assert set(CHECKOUT.glob("docs/*.md")) - linked == set()
