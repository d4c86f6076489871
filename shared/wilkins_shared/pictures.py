"""Pictures fit to publish. A camera's file also says where and when it was taken, and by whom.

Such notes hide in EXIF, XMP, IPTC, comments, thumbnails and trailing videos. So nothing is struck out of a
file: its pixels are written into a new one.
"""

import io
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ExifTags, Image, ImageOps, ImageSequence

from wilkins_shared.errors import InvalidInput

LONGEST_SIDE = 1600  # pixels
MOST_ANIMATED_PIXELS = 50_000_000  # over all frames; a longer animation shows its first
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF")


class Picture(NamedTuple):
    data: bytes
    media_type: str


def clean_picture(path: Path) -> Picture:
    """Upright, and with its colour profile but no other metadata. An `InvalidInput` gives only the reason."""
    try:
        status = path.stat()
        return _cleaned(path, status.st_mtime_ns, status.st_size)
    except Image.DecompressionBombError as error:
        raise InvalidInput("It has too many pixels.") from error
    except Exception as error:  # decoders fail on damaged bytes in many ways
        cause = getattr(error, "strerror", None) or "It is damaged, or is no PNG, JPEG, GIF, WebP or AVIF"
        raise InvalidInput(f"{cause}.") from error


@lru_cache(maxsize=64)
def _cleaned(path: Path, *_version: int) -> Picture:
    with Image.open(path, formats=FORMATS) as image:
        kind = "JPEG" if image.format == "MPO" else str(image.format)  # a phone's JPEG with a depth map
        options: dict[str, Any] = {"quality": 90, "icc_profile": image.info.get("icc_profile")}
        count = 1 if kind == "JPEG" else getattr(image, "n_frames", 1)
        if count * image.width * image.height > MOST_ANIMATED_PIXELS:
            count = 1
        image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # a large JPEG is decoded at a smaller scale
        frames, durations = [], []
        for frame in islice(ImageSequence.Iterator(image), count):
            frames.append(_pixels(frame, is_animated=count > 1))
            durations.append(frame.info.get("duration", 0))
        if count > 1:
            options |= {"save_all": True, "append_images": frames[1:], "duration": durations}
            options |= {"disposal": 2} if kind == "GIF" else {}  # each frame is whole
            options |= {"loop": image.info["loop"]} if "loop" in image.info else {}
    frames[0].save(file := io.BytesIO(), kind, **options)
    return Picture(file.getvalue(), f"image/{kind.lower()}")


def _pixels(frame: Image.Image, is_animated: bool) -> Image.Image:
    is_large = max(frame.size) > LONGEST_SIDE
    needs_colours = is_animated or (is_large and (frame.mode in ("1", "P") or "transparency" in frame.info))
    pixels = frame.convert("RGBA") if needs_colours else frame.copy()
    pixels.info = {name: value for name, value in pixels.info.items() if name == "transparency"}
    pixels.thumbnail((LONGEST_SIDE, LONGEST_SIDE), reducing_gap=None)
    pixels.getexif()[ExifTags.Base.Orientation] = frame.getexif().get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(pixels, in_place=True)
    return pixels
