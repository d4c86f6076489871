"""The bundled animals keep the claims of wilkins/data/README.md, and no row contradicts itself."""

import csv
from itertools import pairwise

import numpy as np

from wilkins.bundled import BUNDLED_TABLE

HEADER, *ROWS = csv.reader(BUNDLED_TABLE.read_text().splitlines())
ANIMALS, QUESTIONS = np.array([row[0] for row in ROWS]), HEADER[1:]
CELLS = np.array([row[1:] for row in ROWS], dtype=int)

CLASSES = ["a mammal", "a bird?", "a fish", "an amphibian", "a reptile"]
SIZES = ["small car", "as a horse", "than a human", "medium-sized", "house cat", "kilogram", "than a rat"]
SMALLNESS = ["fingernail", "than a mouse", "palm", "not than a rat"]
CONTINENTS = ["in africa", "in asia", "in europe", "in north america", "in south america", "in australia"]

# Whatever fits one of the descriptions on the right fits the one on the left.
IMPLIED_BY = {
    "a mammal": [
        "primate",
        "rodent",
        "marsupial",
        "cat family",
        "dog family",
        "a bear",
        "a whale",
        "hooves",
        "have paws",
        "cud",
        "milk",
    ],
    "primate": ["monkey"],
    "a bird?": ["of prey", "songbird", "parrot", "hooked beak"],
    "a reptile": ["snake", "lizard"],
    "a fish": ["shark"],
    "an insect": ["beetle"],
    "not backbone": [
        "an insect",
        "mollusc",
        "arachnid",
        "crustacean",
        "creepy-crawly",
        "antennae",
        "tentacles",
    ],
    "have legs": ["have four legs", "two legs", "more than four legs", "long legs", "webbed", "have paws"],
    "not have legs": ["a fish", "snake", "a whale", "mollusc"],
    "have four legs": ["hooves", "lizard", "an amphibian", "cat family", "dog family", "rodent"],
    "not have four legs": ["more than four legs", "a bird?"],
    "two legs": ["a bird?"],
    "more than four legs": ["an insect", "more than six legs"],
    "more than six legs": ["arachnid"],
    "have wings": ["a bird?", "can it fly"],
    "lay eggs": ["a bird?", "an amphibian"],
    "have a tail": ["long tail", "bushy tail", "a fish", "a reptile"],
    "fins": ["a fish", "a whale"],
    "scales": ["a reptile"],
    "fur or hair": ["woolly"],
    "stick out": ["big ears"],
    "have eyes": ["bulging", "backbone"],
    "claws of any kind": ["talons"],
    "than a metre": ["three metres", "grown man", "medium-sized"],
    "partly black": ["black and white"],
    "partly white": ["black and white"],
    "live in water": ["whole life", "breathe underwater", "coral reefs", "deep sea", "bottom of"],
    "whole life": ["a fish", "a whale"],
    "breathe underwater": ["a fish"],
    "not on land": ["whole life"],
    "by the sea": ["coral reefs", "deep sea"],
    "forests or jungles": ["rainforests"],
    "in africa": ["safari"],
    "other animals": ["eat insects", "eat fish", "hunt mammals", "shellfish", "top predator", "scavenger"],
    "any plants": ["greens", "eat fruit", "seeds or nuts", "nectar"],
    "only plants": ["cud"],
    "venomous": ["can it sting"],
    "in groups": ["queen"],
    "slow-moving": ["fixed"],
    "not being fast": ["slow-moving"],
    "not twenty years": ["three years"],
    "its young": ["a mammal"],
}
IMPLICATIONS = [
    *((cause, effect) for effect, causes in IMPLIED_BY.items() for cause in causes),
    *pairwise(SIZES),
    *pairwise(SMALLNESS),
]


def fits(description):
    """Which animals say yes to the one question that has these words, or no if they start with "not"."""
    words = description.removeprefix("not ")
    [column] = [number for number, question in enumerate(QUESTIONS) if words in question]
    return CELLS[:, column] == (words == description)


def count(descriptions):
    return np.sum([fits(description) for description in descriptions], axis=0)


def named(animals):
    return ANIMALS[animals].tolist()


def test_it_has_the_stated_shape_and_only_yes_or_no():
    assert CELLS.shape == (344, 190)
    assert set(np.unique(CELLS)) == {0, 1}


def test_any_two_rows_differ_in_three_cells():
    yes_against_no = CELLS @ (1 - CELLS).T
    alike = np.argwhere(np.triu(yes_against_no + yes_against_no.T < 3, k=1))
    assert named(alike) == []


def test_no_column_is_constant_or_like_another():
    assert CELLS.any(axis=0).all()
    assert not CELLS.all(axis=0).any()
    assert len(np.unique(CELLS.T, axis=0)) == len(QUESTIONS)


def test_no_answer_contradicts_one_that_implies_it():
    broken = {(cause, effect): named(fits(cause) & ~fits(effect)) for cause, effect in IMPLICATIONS}
    assert {rule: animals for rule, animals in broken.items() if animals} == {}


def test_a_vertebrate_is_in_exactly_one_class():
    assert named(count(CLASSES) != fits("backbone")) == []
    assert named(count(["a mammal", "a bird?"]) != fits("warm-blooded")) == []


def test_the_diet_follows_from_what_it_eats():
    meat, plants = fits("other animals") | fits("on blood"), fits("any plants")
    assert named(fits("carnivore") != (meat & ~plants)) == []
    assert named(fits("only plants") != (plants & ~meat)) == []
    assert named(fits("both plants") != (meat & plants)) == []


def test_water_is_salt_or_fresh():
    assert named(fits("live in water") & ~fits("by the sea") & ~fits("fresh water")) == []


def test_most_parts_of_the_world_agrees_with_the_continents():
    continents, widespread = count(CONTINENTS), fits("most parts")
    assert named(continents == 0) == []
    assert named(widespread & (continents < 5)) == []
    assert named(~widespread & (continents == 6)) == []


def test_domesticated_pets_count_where_they_are_kept():
    assert named(fits("domesticated") & fits("as a pet") & (count(CONTINENTS) < 4)) == []
