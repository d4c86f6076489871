import re
from dataclasses import replace
from math import inf

import pytest

from tests.shared.tables.contents import assert_same, chances, contents
from tests.shared.tables.keys.samples import KEYS, read, sample, states
from tests.support.paths import FIXTURES
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Notes

KEY = (FIXTURES / "key.sdd.xml").read_text()


@pytest.mark.parametrize("name", ["key.sdd.xml", "table-v2.npz"])
def test_a_key_and_its_copy_in_format_2(name):
    table = Table.load(FIXTURES / name)
    assert table.items == ["Alpha alba", "Beta", "Gamma", "Delta"]
    assert contents(table) == {
        "Wings": ["present", "absent", "present+absent", None],
        "Wing colour": ["red; glossy+blue", "not applicable", "blue+not applicable", "not applicable"],
        "Wingspan": [(4, 9.5), None, (18, 22), (30, inf)],
    }
    assert [trait.after for trait in table.traits] == [None, "Wings", "Wings"]
    assert table.traits[2].unit == "mm"
    assert table.notes == Notes({"Wings": "Look under the case."}, {"Alpha alba": "images/alpha alba.jpg"})


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_key_survives_as_a_sheet(load, tmp_path, ending):
    table = load(KEY.replace("UTF-8", "UTF-16").encode("utf-16"), "key.txt")
    table.save(tmp_path / f"key.{ending}")
    assert_same(Table.load(tmp_path / f"key.{ending}"), table)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<Datasets ", '<!DOCTYPE Datasets [<!ENTITY a "b">]><Datasets ', "declares XML entities"),
        (
            "<Datasets ",
            '<!DOCTYPE Datasets [<!ENTITY a SYSTEM "other.txt">]><Datasets ',
            "declares XML entities",
        ),
        ("</Datasets>", "", "not well-formed"),
        ("CodedDescription", "Other", "must be SDD"),
        (
            '<State ref="red"/>',
            '<State ref="absent"/>',
            "'Alpha alba' has the state 'absent', which 'Wing colour' lacks",
        ),
        ('<Categorical ref="wings">', '<Categorical ref="legs">', "'legs' is used, but not defined"),
        ('value="9.5"', 'value="long"', "'Wingspan' of 'Alpha alba' is 'long'"),
    ],
)
def test_faults(load, old, new, message):
    with pytest.raises(InvalidInput, match=rf"key\.xml: .*{message}"):
        load(KEY.replace(old, new), "key.xml")


@pytest.mark.parametrize("notes", [Notes(pictures={"Beta": "../a.png"}), Notes(links={"Beta": "file:///a"})])
def test_an_npz_cannot_point_elsewhere(load, tmp_path, notes):
    replace(load(KEY), notes=notes).save(tmp_path / "key.npz")
    with pytest.raises(InvalidInput, match="outside its folder, or a link"):
        Table.load(tmp_path / "key.npz")


def labelled(tag, key, label, rest=""):
    return f'<{tag} id="{key}"><Representation><Label>{label}</Label></Representation>{rest}</{tag}>'


@pytest.mark.parametrize(
    ("unit", "prefix", "whole"),
    [("m", "milli", "mm"), ("m", "micro", "µm"), ("metre", "centi", "centimetre"), ("mm", "milli", "mm")],
)
def test_a_unit_has_its_prefix(unit, prefix, whole):
    table = sample("unit_prefix.sdd.xml", (">m<", f">{unit}<"), (">milli<", f">{prefix}<")).table
    assert (table.traits[0].unit, contents(table)) == (whole, {"Seed length": [(2, 4), (8, 12)]})


def test_a_cells_own_prefix_is_converted_and_a_strange_one_refused():
    first = '<Measure type="Min" value="8"/>'
    own = first, "<MeasurementUnitPrefix>centi</MeasurementUnitPrefix>" + first
    assert contents(sample("unit_prefix.sdd.xml", own).table) == {"Seed length": [(2, 4), (80, 120)]}
    with pytest.raises(InvalidInput, match="'Seed length' has the unit prefix 'myria'"):
        sample("unit_prefix.sdd.xml", ("milli", "myria"))


def test_every_kind_of_central_value_counts():
    assert contents(sample("central.sdd.xml").table) == {"length": [3, 9, 20, (30, 40), 50]}


def test_statistics_that_are_no_measurement_give_none():
    error = 'value="20"/>', 'value="20"/><Measure type="SEMean" value="1"/><Measure type="N" value="7"/>'
    key = sample("central.sdd.xml", error, ("UMethCentral", "Kurt"))
    assert contents(key.table)["length"][:3] == [None, 9, 20]
    assert key.left_out == ["the statistic 'Kurt'"]


def test_samples_stand_in_for_a_summary():
    units = "".join(f'<SamplingUnit><Quantitative ref="q" value="{size}"/></SamplingUnit>' for size in (4, 2))
    cell = '<Quantitative ref="q"><Measure type="UMethCentral" value="3"/></Quantitative>'
    summary = f"<SummaryData>{cell}</SummaryData>"
    key = sample(
        "central.sdd.xml", (summary, f"<SampleData><SamplingEvent>{units}</SamplingEvent></SampleData>")
    )
    assert contents(key.table)["length"][0] == (2, 4)


def test_a_rare_or_mistaken_state_is_possible_but_less_likely():
    table = sample("modifiers.sdd.xml").table
    assert table.items == ["Granum primum", "Granum alterum", "Granum tertium"]
    assert states(table, "Husk") == [[0.75, 0.25, 0.25], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("changes", "husk", "left_out"),
    [
        ([('upperestimate="0.25"', 'upperestimate="0"')], [0.75, 0, 0.25], []),
        (
            [('<Modifier ref="rare"/>', '<Modifier ref="rare" lower="0.5" upper="0.7"/>')],
            [0.75, 0.6, 0.25],
            [],
        ),
        ([("Frequency", "OtherModifierClass")], [0.75, 0.75, 0.25], ["the modifier 'rarely'"]),
        ([("rarely", "unscoped")], None, []),
        (
            [("Frequency", "Certainty"), ('<State ref="a0"/>', '<Modifier ref="rare"/><State ref="a0"/>')],
            None,
            [],
        ),
    ],
)
def test_other_modifiers(changes, husk, left_out):
    key = sample("modifiers.sdd.xml", *changes)
    assert (states(key.table, "Husk")[0], key.left_out) == (husk, left_out)


def test_modifiers_may_stand_in_a_dataset_of_their_own():
    moved = ("<DescriptiveConcepts>", "<!--"), ("</DescriptiveConcepts>", "-->")
    with pytest.raises(InvalidInput, match="'Granum primum' has the modifier 'rare', which is not defined"):
        sample("modifiers.sdd.xml", *moved)
    concepts = re.search("<DescriptiveConcepts>.*", (KEYS / "modifiers.sdd.xml").read_text())[0]
    key = sample("modifiers.sdd.xml", *moved, ("</Datasets>", f"<Dataset>{concepts}</Dataset></Datasets>"))
    assert states(key.table, "Husk")[0] == [0.75, 0.25, 0.25]


def test_descriptions_of_one_taxon_keep_their_own_names():
    table = sample("modifiers.sdd.xml", ('<TaxonName ref="t2"/>', '<TaxonName ref="t1"/>')).table
    assert table.items == ["Granum primum, draft of 3 May", "Granum alterum, second check", "Granum tertium"]


def test_members_inherit_from_their_group_which_is_no_item():
    own_depth = '<Categorical ref="a"><State ref="a0"/></Categorical><Categorical ref="b"><State ref="b1"/>'
    key = sample(
        "parent_taxa.sdd.xml",
        (own_depth, '<Categorical ref="a"/><Categorical ref="b"><State ref="b1"/>'),
        (
            "</TaxonNames>",
            labelled("TaxonName", "t7", "Dish") + labelled("TaxonName", "t8", "Urn") + "</TaxonNames>",
        ),
        ("</Nodes>", '<Node id="n7"><Parent ref="n4"/><TaxonName ref="t7"/></Node></Nodes>'),
    )
    assert key.table.items == ["Mug", "Beaker", "Saucer", "Platter", "Dish"]
    assert contents(key.table) == {
        "Depth": ["deep", "deep", "flat", "flat", "flat"],
        "Size": ["large", "small", "small", "large", None],
    }
    assert key.left_out == ["the group 'Cups'", "the group 'Plates'", "the undescribed taxon 'Urn'"]


def test_a_member_overrules_its_group():
    cups = '<TaxonName ref="t1"/></Scope><SummaryData><Categorical ref="a"><State ref="a'
    assert (
        contents(sample("parent_taxa.sdd.xml", (cups + "0", cups + "1")).table)["Depth"][:2] == ["deep"] * 2
    )


def test_between_and_shared_states():
    assert contents(sample("between.sdd.xml").table) == {"petal": ["yellow+orange+red", "orange"]}
    assert contents(sample("shared_states.sdd.xml").table) == {"petal": ["red", "blue"]}


def test_a_number_that_does_not_apply_is_not_unknown():
    table = sample("inapplicable.sdd.xml").table
    length = table.trait_named("Spout length")
    assert (length.after, length.unless) == ("Spout", ("absent",))
    assert table.items[2::2] == ["Bowl", "Crock"]
    assert length.is_inapplicable.tolist() == [False, False, True, False, True]
    assert table.may_lack(length).tolist() == [True, True, True, False, True]
    assert {chances(table, text)[2] for text in length.questions} == {0}


def test_any_one_of_several_states_can_make_a_character_applicable():
    rule = '<InapplicableIf><State ref="a0"/></InapplicableIf>'
    either = '<OnlyApplicableIf><State ref="a1"/><State ref="b1"/></OnlyApplicableIf>'
    length = sample("inapplicable.sdd.xml", (rule, either)).table.trait_named("Spout length")
    assert (length.after, length.is_inapplicable.tolist()) == (None, [False, False, False, False, True])


def test_a_character_takes_its_groups_name_in_lucid_or_where_names_clash():
    grouped = [
        ("<Characters>", labelled("DescriptiveConcept", "dc", "Lip") + "<Characters>"),
        (
            "<Nodes><CharNode>",
            '<Nodes><Node id="n"><DescriptiveConcept ref="dc"/></Node><CharNode><Parent ref="n"/>',
        ),
    ]
    for change, name in [
        (("Glaze", "Finish"), "Spout length"),
        (("Spout width", "Spout length"), "Lip: Spout length"),
        (("<Dataset>", '<Generator name="Lucid4 Builder"/><Dataset>'), "Lip: Spout length"),
    ]:
        assert sample("inapplicable.sdd.xml", *grouped, change).table.traits[1].text == name


def test_what_is_shown_comes_in_the_keys_language():
    names = (
        '<Label xml:lang="nl">Roos</Label><Label>Dog rose</Label><Label xml:lang="zxx-x-taxon">Rosa</Label>'
    )
    pictured = (
        '<Label xml:lang="nl">rood</Label><Label>red</Label><Detail>Or pink.</Detail><MediaObject ref="m"/>'
    )
    media = '<MediaObjects><MediaObject id="m"><Source href="red.png"/></MediaObject></MediaObjects>'
    table = sample(
        "shared_states.sdd.xml",
        ("<Label>rose</Label>", names + "<Detail>&lt;p&gt;Thorns &lt;5 mm&lt;/p&gt;</Detail>"),
        ("<Label>red</Label>", pictured),
        ("</Dataset>", media + "</Dataset>"),
    ).table
    assert table.notes == Notes(
        help={"petal": "red: Or pink."},
        second_names={"Rosa": "Dog rose"},
        descriptions={"Rosa": "Thorns <5 mm"},
        state_pictures={"petal: red?": "red.png"},
    )


def test_it_names_what_it_leaves_out():
    assert read(KEY).left_out == [
        "the text character 'Remarks'",
        "1 picture or page that Wilkins would have to fetch",
    ]
