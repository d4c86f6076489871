"""Photos as cameras and editors leave them, with a secret in every place that can hold one."""

import io

from PIL import ExifTags, Image, PngImagePlugin

SECRET = b"12 Orchid Lane"


def scene():
    """Each of the eight orientations looks different."""
    picture = Image.new("RGB", (96, 64), "white")
    picture.paste("black", (0, 0, 32, 16))
    return picture


def photo(path, kind="JPEG", orientation=6):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = orientation, SECRET.decode()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 2.0)
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Location", SECRET)
    chunks.add(b"plAc", SECRET)
    second = {"save_all": True, "append_images": [scene()]} if kind == "MPO" else {}
    scene().save(path, kind, exif=exif, xmp=SECRET, comment=SECRET, pnginfo=chunks, **second)
    if kind in ("JPEG", "PNG", "GIF"):
        path.write_bytes(path.read_bytes() + SECRET)  # where a phone puts a video
    return path


def assert_clean(data):
    picture = Image.open(io.BytesIO(data))
    picture.load()
    assert SECRET not in data and not picture.getexif() and not picture.info.get("xmp")
