"""Puts the served page's markup, styles and views into one file, with a table and a player for it."""

import base64
import gzip
import hashlib
import html
import json
import re
from dataclasses import dataclass

from wilkins.export.notice import model_notice
from wilkins.export.page.contents import page_contents
from wilkins.export.page.script import joined_script
from wilkins_shared.errors import TooLarge
from wilkins_shared.game import Rules
from wilkins_shared.pictures import Picture
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.person import PERSON_BUDGET
from wilkins_solver.games.pictures import Subject, checked_pictures, label, picture_paths
from wilkins_solver.games.presentation import WEB_FOLDER
from wilkins_solver.solver import check_noise

# Within these, a move stays quick and the file stays fit to send.
MAX_ITEMS, MAX_QUESTIONS, MAX_CELLS = 5_000, 2_000, 1_000_000
MAX_PICTURE_BYTES = 50_000_000

_OWN_FILES = re.compile(r'(?:^ *<(?:link|script) .*"static/.*\n)+', re.MULTILINE)
_STYLE_SHEET = re.compile(r'rel="stylesheet" href="static/(.+?)"')


@dataclass(frozen=True)
class Page:
    html: str
    pictures: list[str]  # the items and states whose picture it holds
    pictures_left_out: list[str]  # and those whose picture could not be shown


def static_page(
    table: Table,
    budget: int = PERSON_BUDGET,
    noise: float | None = None,
    title: str = "Wilkins",
    identify: bool = False,
) -> Page:
    """The same table and options always give the same file."""
    Rules(budget)
    check_noise(noise or 0, 0)
    _check_size(table)
    ids, blocks = _picture_blocks(table)

    contents = page_contents(table, budget, noise, identify)
    contents["pictureIds"] = list(ids.items())
    # In base64, no name can be taken for markup.
    packed = gzip.compress(json.dumps(contents, separators=(",", ":"), allow_nan=False).encode(), 6, mtime=0)
    text = _base64(packed)
    blocks.append(f'<script type="text/plain" id="table" data-digest="{_hash(text)}">{text}</script>')
    left_out = [label(subject) for subject in picture_paths(table) if subject not in ids]
    return Page(_document(title, model_notice(table), blocks), list(map(label, ids)), left_out)


def _check_size(table: Table) -> None:
    items, questions = table.shape
    if items > MAX_ITEMS or questions > MAX_QUESTIONS or items * questions > MAX_CELLS:
        raise TooLarge(
            f"A page holds up to {MAX_ITEMS:,} items, {MAX_QUESTIONS:,} questions and {MAX_CELLS:,} cells, "
            f"and this table is {items:,} × {questions:,}. Export a part of it, or serve it."
        )


def _picture_blocks(table: Table) -> tuple[dict[Subject, str], list[str]]:
    """The id of each subject's element, and those elements."""
    ids, blocks, size = dict[Subject, str](), list[str](), 0
    for subjects, picture in checked_pictures(table):
        if picture is None:
            continue
        if (size := size + len(picture.data)) > MAX_PICTURE_BYTES:
            raise TooLarge(
                f"A page holds up to {MAX_PICTURE_BYTES / 1e6:.0f} MB of pictures, and this table's first "
                f"{len(blocks) + 1:,} take more. Scale them down: they are shown 256 pixels high."
            )
        id = f"picture-{len(blocks)}"
        ids |= dict.fromkeys(subjects, id)
        blocks.append(f'<script type="text/plain" id="{id}">{_data_url(picture)}</script>')
    return ids, blocks


def _document(title: str, notice: str | None, blocks: list[str]) -> str:
    markup = (WEB_FOLDER / "index.html").read_text("utf-8")
    sheets = [*_STYLE_SHEET.findall(markup), "player/page.css"]
    style = "".join(f"\n{(WEB_FOLDER / name).read_text('utf-8')}" for name in sheets)
    script = joined_script(WEB_FOLDER, "app.js", {"api.js": "player/api.js"})
    # The browser itself then holds the page to making no request.
    policy = (
        f"default-src 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    icon = Picture((WEB_FOLDER / "icon.svg").read_bytes(), "image/svg+xml")
    head = (
        f'  <meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '  <meta http-equiv="X-DNS-Prefetch-Control" content="off">\n'
        f'  <link rel="icon" href="{_data_url(icon)}">\n'
        f"  <style>{style}</style>\n"
    )
    markup = _OWN_FILES.sub(lambda _: head, markup).replace(">Wilkins</", f">{html.escape(title)}</")
    if notice:
        markup = markup.replace("</footer>", f"<span>{notice}</span></footer>")
    return markup.replace("</body>", "\n".join([*blocks, f"<script>{script}</script>", "</body>"]))


def _data_url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{_base64(picture.data)}"


def _hash(text: str) -> str:
    return f"sha256-{_base64(hashlib.sha256(text.encode()).digest())}"


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
