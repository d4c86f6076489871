import json

import pytest

from tests.shared.tables.contents import contents
from tests.shared.tables.keys.samples import KEYS, read, sample, states
from wilkins_shared.errors import InvalidInput


@pytest.fixture
def buttons():
    return json.loads((KEYS / "clavis.json").read_text())


def state(key, taxon, character, value, frequency=1, **more):
    value = f"state:{value}" if isinstance(value, str) else value
    about = {"taxon": f"taxon:{taxon}", "character": f"character:{character}"}
    key["statements"].append(about | {"value": value, "frequency": frequency} | more)


def table_of(key):
    return read(json.dumps(key)).table


@pytest.mark.parametrize("changes", [[], [('"taxon":', '"taxonId":'), ('"character":', '"characterId":')]])
def test_leaves_are_the_items_and_inherit(changes):
    key = sample("clavis.json", *changes)
    assert key.table.items == ["Planus duo", "Planus quattuor", "Globus unus"]
    assert contents(key.table)["Shape"] == ["flat", "flat", "domed"]
    assert states(key.table, "Holes") == [[1, 0], [0.1, 0.9], None]
    assert key.left_out == ["1 group of taxa"]


@pytest.mark.parametrize(
    ("frequencies", "holes"),
    [({"two": 0}, [0, 1]), ({"two": 0.2}, [0.2, 0.8]), ({"two": 1, "four": 1}, [0.75, 0.75])],
)
def test_states_that_are_not_mentioned_take_what_is_left(buttons, frequencies, holes):
    for value, frequency in frequencies.items():
        state(buttons, "c", "holes", value, frequency)
    assert states(table_of(buttons), "Holes")[2] == holes


def test_a_taxon_overrules_its_group_and_a_region_rules_nothing_out(buttons):
    state(buttons, "a", "shape", "domed")
    state(buttons, "b", "shape", "flat", 0, geography={"name": "Oslo"})
    state(buttons, "c", "shape", "flat", 0.5, geography={"name": "Oslo"})
    state(buttons, "nobody", "shape", "flat")
    key = read(json.dumps(buttons))
    assert contents(key.table)["Shape"] == ["domed", "flat", "flat+domed"]
    assert key.left_out[:2] == [
        "1 statement about what the key does not define",
        "2 regions to which a statement is limited",
    ]


def test_numbers_and_states_that_do_not_exclude_each_other(buttons):
    buttons["characters"][1]["type"] = "non-exclusive"
    buttons["characters"].append(
        {"id": "character:width", "title": "Width", "type": "numerical", "unit": "mm"}
    )
    state(buttons, "flat", "width", [9, 12])
    state(buttons, "c", "width", 4)
    found = contents(table := table_of(buttons))
    assert (found["Holes: two?"], found["Holes: four?"]) == ([1, 0.1, None], [None, 0.9, None])
    assert (found["Width"], table.trait_named("Width").unit) == ([(9, 12), (9, 12), 4], "mm")


@pytest.mark.parametrize(
    "premise", ["state:flat", "!state:domed", "(state:flat || state:flat) && !state:domed"]
)
def test_a_premise(buttons, premise):
    buttons["characters"][1]["logicalPremise"] = premise
    table = table_of(buttons)
    assert (table.traits[1].after, table.traits[1].unless) == ("Shape", ("domed",))
    assert contents(table)["Holes"][2] == "not applicable"


@pytest.mark.parametrize(
    "premise", ["character:width>3", "state:flat && state:flat || state:domed", {"AND": []}]
)
def test_a_premise_of_another_shape_is_named(buttons, premise):
    buttons["characters"][1]["logicalPremise"] = premise
    key = read(json.dumps(buttons))
    assert "the premise of 'Holes'" in key.left_out and key.table.traits[1].after is None


def test_an_end_point_shows_what_any_taxon_below_it_does(buttons):
    buttons["taxa"][0]["isEndPoint"] = True
    table = table_of(buttons)
    assert (table.items, contents(table)["Holes"]) == (["Planus", "Globus unus"], ["two+four", None])


def test_forms_languages_and_what_is_shown(buttons):
    buttons["language"] = ["nb", "en"]
    buttons["characters"][0]["title"] = {"en": "Shape", "nb": "Form"}
    buttons["characters"][0]["states"][0]["media"] = "media:flat"
    buttons["mediaElements"] = [{"id": "media:flat", "mediaElement": {"file": [{"url": "flat.png"}]}}]
    buttons["taxa"][1] |= {
        "vernacularName": {"en": "ball button"},
        "description": "Sewn from behind.",
        "descriptionUrl": "https://example.org/globus",
        "children": [{"id": "taxon:usual", "label": ""}, {"id": "taxon:worn", "label": "worn"}],
    }
    table, forms = table_of(buttons), ["Globus unus", "Globus unus (worn)"]
    assert table.items[2:] == forms and contents(table)["Form"][2:] == ["domed"] * 2
    assert table.notes.second_names == dict.fromkeys(forms, "ball button")
    assert table.notes.descriptions == dict.fromkeys(forms, "Sewn from behind.")
    assert table.notes.links == dict.fromkeys(forms, "https://example.org/globus")
    assert table.notes.state_pictures == {"Form: flat?": "flat.png"}


def test_a_fault_is_named_by_its_place():
    with pytest.raises(InvalidInput, match=r"statements\.3\.frequency is not valid Clavis"):
        sample("clavis.json", ("0.9", "90"))
