from dataclasses import replace

import numpy as np
import pytest

from wilkins import Table
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.traits import Choice, Measure
from wilkins_solver.answerers.gates import gates
from wilkins_solver.answerers.ranges import MOST_RANGES, Ranges


def ranges(low, high=None, unit=""):
    ends = {"low": np.array(low, float), "high": np.array(low if high is None else high, float)}
    return Ranges(Measure(heading="size", text="size", questions=("big?",), unit=unit, **ends))


@pytest.mark.parametrize("seed", range(60))
def test_options_read_back_and_cover_every_value_once(seed):
    dice = np.random.default_rng(seed)
    items, digits = dice.integers(1, 90), dice.integers(0, 4)
    low = (dice.choice([-50, 0, 0, 1990]) + dice.lognormal(dice.uniform(-3, 8), 1.5, items)).round(digits)
    high = low + (dice.random(items) < seed % 3 / 2) * abs(low * dice.random(items)).round(digits)
    high[:1] = np.inf if seed % 4 == 0 else high[:1]
    size = ranges(low, high, dice.choice(["", "kg", "m2"]))
    options = size.options(dice.dirichlet([0.2] * items))
    assert 2 <= len(set(options)) == len(options) <= 13
    assert tuple(map(size.spelling, options)) == options
    is_count = not options[-1].startswith("≥")  # and then a little blur falls between the options
    assert size.likelihood(options).sum(1) == pytest.approx(1, abs=0.3 if is_count else 0.02)


def test_ranges_follow_the_candidates():
    weights = np.geomspace(1, 100_000, 200).round()
    size = ranges(weights)
    light, heavy = size.options(1.0 * (weights < 100)), size.options(1.0 * (weights > 10_000))
    assert len(light) == len(heavy) == MOST_RANGES
    assert size.bounds(light[-1])[0] < 100 and size.bounds(heavy[0])[1] > 10_000


def test_small_counts_are_offered_as_they_are():
    assert ranges([0, 2, 4, 4, 8, np.nan]).options(np.ones(6)) == ("0", "2", "4", "8")


def test_an_open_end_takes_any_larger_value():
    petals = ranges([5, 10, 4], [5, np.inf, 4])
    assert [petals.likelihood((reply,)).argmax() for reply in ("12", "5000", "> 9", "< 5", "-3")] == [
        1,
        1,
        1,
        2,
        2,
    ]


@pytest.mark.parametrize("reply", ["", "big", "1,5", "nan", "1e999", "< 3-4", "9" * 400, "3 lb"])
def test_what_is_no_number_is_refused(reply):
    with pytest.raises(InvalidInput, match="a number in kg"):
        ranges([1, 50], unit="kg").spelling(reply)


def test_a_question_waits_for_the_one_it_depends_on_and_codes_are_a_last_resort():
    table = Table(["a", "b"], ["tail?", "ringed?", "plain?"], [[1, 1, 0], [0, 0, 1]])
    names = {"heading": "rings", "text": "rings", "questions": ("ringed?", "plain?"), "states": ("r", "p")}
    waiting = replace(table, traits=(Choice(**names, options=("ringed", "plain"), after="tail?"),))
    assert gates(waiting, {}, choices=True, person=True) == ({1, 2}, {3: 0})
    assert gates(waiting, {0: "yes"}, choices=True, person=True) == ({1, 2}, {})
    needless = replace(table, traits=(replace(waiting.traits[0], unless=("no",)),))
    assert gates(needless, {0: "no"}, choices=True, person=True) == ({1, 2, 3}, {})
    coded = replace(table, traits=(Choice(**names, options=("r", "p")),))
    assert gates(coded, {}, choices=True, person=True).closed == {1, 2, 3}
    assert gates(coded.select(questions=names["questions"]), {}, choices=True, person=True).closed == {0, 1}


def test_a_negative_value_is_refused_where_no_item_has_one():
    with pytest.raises(InvalidInput, match="below 0"):
        ranges([1, 50], unit="mm").spelling("-3")
    assert ranges([1, 50], unit="°C").spelling("-3") == "-3 °C"
    assert ranges([-1, 50]).spelling("-3") == "-3"
