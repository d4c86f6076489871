import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wilkins_shared.guesses import is_same_thing

SAME = [
    ("An Octopus.", "octopus"),
    *[(plural, "octopus") for plural in ("octopuses", "Octopi", "the octopodes")],
    ("wolves", "Wolf"),
    ("mice", "a mouse"),
    ("fishes", "fish"),
    ("cherries!", "cherry"),
    ("cacti", "cactus"),
    ("shoe", "shoes"),
    ("pigs in blankets", "Pig in a blanket"),
    ("t rex", "T-Rex"),
    ("smore", "S’mores"),
    ("mona lisa", "The Mona Lisa"),
    ("sea horses", "Seahorse"),
    ("jack in the box", "jack-in-the-box"),
    ("MP3s", "mp3"),
    ("jalapeños", "Jalapeno"),
    ("salt & pepper", "salt and pepper"),
    ("`octopus`", "octopus"),
    ("STRASSE", "Straße"),
    ("「猫」", "猫"),
    ("?!", "?!"),
]
DIFFERENT = [
    ("a toaster", "octopus"),
    ("octopus or squid", "octopus"),
    ("not an octopus", "octopus"),
    ("octagon", "octopus"),
    ("canes", "can"),
    ("bas", "bass"),
    ("vitamin", "vitamin A"),
    ("ater", "theater"),
    ("apple", "apple pie"),
    ("C", "C++"),
    ("C", "C#"),
    ("15", "1.5"),
    ("かき", "かぎ"),
    ("the", "a"),
    ("...", "?!"),
    ("we", "I"),
]


@pytest.mark.parametrize(("guess", "thing"), SAME + DIFFERENT)
def test_only_spelling_counts(guess, thing):
    assert is_same_thing(guess, thing) == is_same_thing(thing, guess) == ((guess, thing) in SAME)


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=40), st.text("abeins -'", min_size=1, max_size=12).filter(str.strip))
def test_any_text_names_itself_and_no_longer_name(text, word):
    assert is_same_thing(text, text)
    assert not is_same_thing(f"{text} {word}", f"{text} {word} 7")
