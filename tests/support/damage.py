"""Seeded damage to `.npz` files."""

import json
import random
import zipfile

import numpy as np


def rewrite(path, edit, save=np.savez_compressed):
    """Call `edit(header, arrays)`, and write the result as a sound zip."""
    with np.load(path) as file:
        arrays = dict(file)
    header = json.loads(arrays.pop("header").tobytes())
    edit(header, arrays)
    save(path, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def as_released(path, save=np.savez_compressed):
    """The first release wrote no digest."""
    rewrite(path, lambda header, arrays: header.pop("sha256"), save)


def damaged_copies(path, count=500):
    """Put one damaged copy after another at `path`, and yield what was done to it.

    Most flips go where a checksum alone is no guard: the zip's directory, and each member's start.
    """
    whole, chance = path.read_bytes(), random.Random(0)
    with zipfile.ZipFile(path) as archive:
        starts, directory = [member.header_offset for member in archive.infolist()], archive.start_dir
    for _ in range(count):
        near_a_start = min(chance.choice(starts) + chance.randrange(200), len(whole) - 1)
        in_the_directory, anywhere = chance.randrange(directory, len(whole)), chance.randrange(len(whole))
        at = chance.choice([near_a_start, near_a_start, in_the_directory, in_the_directory, anywhere])
        before, after, bit = whole[:at], whole[at + 1 :], chance.randrange(8)
        copies = {
            f"bit {bit} flipped": before + bytes([whole[at] ^ 1 << bit]) + after,
            "cut": before,
            "a byte lost": before + after,
            "zeros": before + bytes(16) + after[15:],
        }
        (damage,) = chance.choices(list(copies), weights=[17, 1, 1, 1])
        path.write_bytes(copies[damage])
        yield f"{damage} at {at}"
