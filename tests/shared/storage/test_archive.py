"""A table's file loads as it was written, or not at all. Plans are tested with their cache."""

import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from tests.support.damage import as_released, damaged_copies, rewrite
from tests.support.paths import FIXTURES
from wilkins import Table
from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.npz import TABLE_FORMAT


@pytest.fixture
def path(tmp_path):
    """A new file, with members far longer than one of zipfile's reads."""
    margins = np.random.default_rng(0).normal(size=(90, 100))
    table = Table.from_margins([f"item {n}" for n in range(90)], [f"sign {n}?" for n in range(100)], margins)
    replace(table, priors=np.arange(1, 91), costs=np.full(100, 2)).save(tmp_path / "table.npz")
    return tmp_path / "table.npz"


def contents(path):
    table = Table.load(path)
    return table.digest, table.manifest


@pytest.mark.parametrize("source", ["table-v1.npz", "new", "as released", "not compressed"])
def test_no_damage_gives_another_table(path, source):
    if source.endswith(".npz"):
        shutil.copy(FIXTURES / source, path)
    elif source != "new":
        as_released(path, np.savez if source == "not compressed" else np.savez_compressed)
    original = contents(path)
    for damage in damaged_copies(path):
        try:
            assert contents(path) == original, damage
        except InvalidInput as error:
            assert str(path) in str(error), damage


def test_a_flip_that_shifts_every_margin_is_refused(path):
    as_released(path, np.savez)
    data = bytearray(path.read_bytes())
    data[data.index(b"\x93NUMPY", data.index(b"margins.npy")) + 8] ^= 4  # the length of the array's header
    path.write_bytes(data)
    with pytest.raises(InvalidInput, match="damaged"):
        Table.load(path)


def test_a_flip_that_hides_the_later_arrays_is_refused(path):
    as_released(path)
    data = bytearray(path.read_bytes())
    data[data.rindex(b"answers.npy") - 13] ^= 4  # the length of its comment, which swallows the directory
    path.write_bytes(data)
    with pytest.raises(InvalidInput, match=r"table\.npz is cut short, damaged"):
        Table.load(path)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda header, arrays: header["items"].reverse(), "changed since"),
        (lambda header, arrays: arrays.pop("costs"), "changed since"),
        (lambda header, arrays: arrays.update(margins=-arrays["margins"]), "changed since"),
        (lambda header, arrays: arrays.update(margins=arrays["margins"].view(np.int32)), "changed since"),
        (lambda header, arrays: arrays.update(margims=arrays.pop("margins")), "holds 'margims'"),
        (lambda header, arrays: (header.pop("sha256"), header.pop("items")), "lacks 'items'"),
        (lambda header, arrays: (header.pop("sha256"), header["items"].pop()), "must have shape"),
    ],
)
def test_a_sound_zip_with_wrong_contents_is_refused(path, edit, cause):
    rewrite(path, edit)
    with pytest.raises(InvalidInput, match=rf"table\.npz.*{cause}"):
        Table.load(path)


def test_an_old_table_is_saved_in_the_current_format_and_keeps_its_digest(path):
    Table.load(FIXTURES / "table-v1.npz").save(path)
    with np.load(path) as arrays:
        assert json.loads(arrays["header"].tobytes())["format"] == TABLE_FORMAT.version
    assert contents(path) == contents(FIXTURES / "table-v1.npz")


def test_a_comment_on_the_zip_and_a_transposed_array_do_no_harm(path):
    table = Table.load(path)
    replace(table, margins=np.asfortranarray(table.margins)).save(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = b"my table"
    assert Table.load(path).digest == table.digest


def test_a_newer_format_is_not_called_damaged(path):
    replace(TABLE_FORMAT, version=99).write(path, {}, {"new": np.ones(1)})
    with pytest.raises(InvalidInput, match=r"table\.npz.*table format 99: it needs a newer Wilkins"):
        Table.load(path)


def test_a_file_that_unpacks_too_far_is_refused(path, monkeypatch):
    monkeypatch.setattr("wilkins_shared.storage.archive.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TooLarge, match=r"table\.npz.*limit of 1,000 bytes"):
        Table.load(path)
