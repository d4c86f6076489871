"""Puts the served page's markup, styles and views into one file, with a table and a player for it."""

import base64
import gzip
import hashlib
import html
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wilkins.export.notice import model_notice
from wilkins.export.page.contents import page_contents
from wilkins.export.page.script import joined_script
from wilkins_shared.errors import InvalidInput, NotFound, TooLarge
from wilkins_shared.game import Rules
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.person import PERSON_BUDGET
from wilkins_solver.games.presentation import PICTURE_TYPES, WEB_FOLDER, picture_of
from wilkins_solver.solver import check_noise

# Within these, a move stays quick and the file stays fit to send.
MAX_ITEMS, MAX_QUESTIONS, MAX_CELLS = 5_000, 2_000, 1_000_000
MAX_PICTURE_BYTES = 50_000_000

_OWN_FILES = re.compile(r'(?:^ *<(?:link|script) .*"static/.*\n)+', re.MULTILINE)
_STYLE_SHEET = re.compile(r'rel="stylesheet" href="static/(.+?)"')


@dataclass(frozen=True)
class Page:
    html: str
    pictures: list[str]  # the items whose picture it holds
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
    pictures = _picture_files(table)
    ids = {path: f"picture-{number}" for number, path in enumerate(dict.fromkeys(pictures.values()))}
    urls = {id: _data_url(PICTURE_TYPES[path.suffix.lower()], path) for path, id in ids.items()}
    blocks = [f'<script type="text/plain" id="{id}">{url}</script>' for id, url in urls.items()]

    contents = page_contents(table, budget, noise, identify)
    contents["names"]["pictures"], contents["pictureIds"] = list(pictures), [*map(ids.get, pictures.values())]
    # In base64, no name can be taken for markup.
    packed = gzip.compress(json.dumps(contents, separators=(",", ":"), allow_nan=False).encode(), 6, mtime=0)
    text = _base64(packed)
    blocks.append(f'<script type="text/plain" id="table" data-digest="{_hash(text)}">{text}</script>')
    left_out = [item for item in table.notes.pictures if item not in pictures]
    return Page(_document(title, model_notice(table), blocks), list(pictures), left_out)


def _check_size(table: Table) -> None:
    items, questions = table.shape
    if items > MAX_ITEMS or questions > MAX_QUESTIONS or items * questions > MAX_CELLS:
        raise TooLarge(
            f"A page holds up to {MAX_ITEMS:,} items, {MAX_QUESTIONS:,} questions and {MAX_CELLS:,} cells, "
            f"and this table is {items:,} × {questions:,}. Export a part of it, or serve it."
        )


def _picture_files(table: Table) -> dict[str, Path]:
    files = {}
    for item in filter(table.item_pool.__contains__, table.notes.pictures):
        with suppress(NotFound):
            files[item] = picture_of(table, item)
    if (size := sum(path.stat().st_size for path in set(files.values()))) > MAX_PICTURE_BYTES:
        raise TooLarge(
            f"A page holds up to {MAX_PICTURE_BYTES / 1e6:.0f} MB of pictures, and this table's take "
            f"{size / 1e6:,.1f} MB. Scale them down: they are shown 256 pixels high."
        )
    return files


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
    head = (
        f'  <meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '  <meta http-equiv="X-DNS-Prefetch-Control" content="off">\n'
        f'  <link rel="icon" href="{_data_url("image/svg+xml", WEB_FOLDER / "icon.svg")}">\n'
        f"  <style>{style}</style>\n"
    )
    markup = _OWN_FILES.sub(lambda _: head, markup).replace(">Wilkins</", f">{html.escape(title)}</")
    if notice:
        markup = markup.replace("</footer>", f"<span>{notice}</span></footer>")
    return markup.replace("</body>", "\n".join([*blocks, f"<script>{script}</script>", "</body>"]))


def _data_url(media_type: str, path: Path) -> str:
    try:
        return f"data:{media_type};base64,{_base64(path.read_bytes())}"
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from error


def _hash(text: str) -> str:
    return f"sha256-{_base64(hashlib.sha256(text.encode()).digest())}"


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
