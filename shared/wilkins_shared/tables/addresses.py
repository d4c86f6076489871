"""The pictures and links that a table may name. A file is not trusted to point anywhere else."""

import re

_PICTURE = re.compile(r".+\.(jpe?g|png|gif|webp|avif|svg|bmp|tiff?)", re.IGNORECASE)
_LINK = re.compile(r"https?://[^\s/\\\x00-\x1f][^\s\x00-\x1f]*", re.IGNORECASE)


def looks_like_picture(text: str) -> bool:
    return bool(_PICTURE.fullmatch(text))


def picture_path(text: str) -> str | None:
    """`text` as the path of a picture within the table's folder, or None if it is not one."""
    parts = [part for part in text.replace("\\", "/").split("/") if part != "."]
    inside = all(part.strip(". ") for part in parts) and not re.search(r"[:\x00-\x1f]", text)
    return "/".join(parts) if inside and looks_like_picture(text) else None


def web_link(text: str) -> str | None:
    """`text` if it is an http or https URL."""
    link = text.replace(" ", "%20")
    return link if _LINK.fullmatch(link) else None
