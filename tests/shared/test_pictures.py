"""A published picture looks the same, and says nothing else."""

import io

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from tests.support.photos import SECRET, assert_clean, photo, scene
from wilkins_shared.errors import InvalidInput
from wilkins_shared.pictures import clean_picture


def shown(data):
    return Image.open(io.BytesIO(data))


def difference(first, second):
    return np.abs(np.asarray(first.convert("RGBA"), int) - np.asarray(second.convert("RGBA"), int)).mean()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "MPO", "PNG", "WEBP", "AVIF", "GIF"])
def test_only_the_upright_pixels_are_left(tmp_path, kind, orientation):
    path = photo(tmp_path / "photo", kind, orientation)
    assert SECRET in path.read_bytes()
    data, media_type = clean_picture(path)
    assert_clean(data)
    assert media_type == shown(data).get_format_mimetype() != "image/mpo"
    assert difference(shown(data), ImageOps.exif_transpose(Image.open(path))) < 4


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_still_moves(tmp_path, kind):
    frames = [Image.new("RGBA", (48, 16)) for _ in range(3)]
    for number, frame in enumerate(frames):
        frame.paste("red", (16 * number, 0, 16 * number + 16, 16))
        frame.putpixel((16 * number + 8, 8), (0, 0, 0, 0))
    options = {"duration": [100, 200, 300], "loop": 0, "comment": SECRET, "xmp": SECRET}
    options |= {"disposal": 2} if kind == "GIF" else {}
    frames[0].save(path := tmp_path / "film", kind, save_all=True, append_images=frames[1:], **options)
    assert_clean(data := clean_picture(path).data)
    film = shown(data)
    for number, frame in enumerate(frames):
        film.seek(number)
        assert difference(film.convert("RGBA").getchannel("A"), frame.getchannel("A")) == 0
        assert film.info["duration"] == 100 * (number + 1)


@pytest.mark.parametrize("width", [40, 3200])
@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "I;16"])
def test_every_kind_of_png_keeps_its_look_and_a_large_one_is_scaled(tmp_path, mode, width):
    picture = Image.new(mode, (width, 20))
    picture.save(path := tmp_path / "a.png", **{"transparency": 0} if mode == "P" else {})
    cleaned = shown(clean_picture(path).data)
    assert cleaned.width == min(width, 1600)
    assert difference(cleaned, Image.open(path).crop((0, 0, *cleaned.size))) == 0


def test_the_colour_profile_stays_and_a_changed_file_is_read_again(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    clean_picture(path := photo(tmp_path / "a.jpg"))
    scene().save(path, icc_profile=profile)
    assert shown(clean_picture(path).data).info["icc_profile"] == profile


def test_what_is_no_picture_is_refused_with_the_reason(tmp_path):
    whole = photo(tmp_path / "whole.jpg").read_bytes()
    (tmp_path / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.jpg").touch()
    scene().save(tmp_path / "tiff.jpg", "TIFF")
    (tmp_path / "loop.jpg").symlink_to("loop.jpg")
    for name, reason in {"cut": "damaged", "empty": "damaged", "tiff": "no PNG", "loop": "links"}.items():
        with pytest.raises(InvalidInput, match=reason):
            clean_picture(tmp_path / f"{name}.jpg")
