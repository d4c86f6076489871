"""Each file in `fixtures/untidy/more` stands for a kind of sheet that is easy to misread."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from tests.shared.tables.contents import assert_same, chances, contents
from tests.shared.tables.offered import offered
from tests.support.paths import FIXTURES
from wilkins.cli import app
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Table

MORE = FIXTURES / "untidy" / "more"
WINTER = "January+February+November+December"
# The first item, how many columns are asked, and what some of them begin with.
AS_THEY_ARE = {
    "number_lists.xlsx": ("Zorb one", 4, {"bristles": [2, (2, 3), 4], "claws": [1, 2, (1, 3)]}),
    "yes_and_no.xlsx": ("Zorb one", 2, {"winged?": [1, 0, 0.5], "colour": ["red", "blue+red"]}),
    "plus_minus.csv": ("S. aureus", 2, {"Catalase": [1, 0, 1, 0.5], "Oxidase": [0, 0, 1, 0.5]}),
    "odd_number.csv": ("oak", 2, {"How tall is it?": [(20, 40), (15, 25), None, (25, 40), (10, 20), (3, 8)]}),
    "bracket_ranges.csv": ("alpha", 3, {"length": [57, 47, (80, 90), 30]}),
    "ratio.csv": ("A", 2, {"Pronotum ratio": [0.2, 0.5, 0.9, 0.7], "Winged": [1, 0, 0, 1]}),
    "stray_quote.csv": ("Odile", 2, {"chapeau": ["aucun", "aucun", "melon"]}),
    "empty_row.csv": ("Dead PSU", 4, {"Beeps": [0, 1, 1, 0, None], "Smells burnt": [1, 0, None, 0, None]}),
    "two_names.csv": ("Fungus reddomus", 3, {"Cap": ["red", "red", "white"]}),
    "record_codes.json": ("Alfia", 2, {"margem": ["lisa", "lisa", "serrada"], "cor": ["azul", "branca"]}),
    "router.csv": ("Power supply dead", 9, {"Error code": [None, "651"], "Signal (dBm)": [None, (-60, -30)]}),
    "wording_at_the_side.xlsx": ("harp", 15, {"Does it have strings?": [1, 0], "Does it have keys?": [0, 1]}),
    "type_rows.xlsx": ("piña", 3, {"pincha": [1, 0, 1], "clase": ["fruta", "fruta", "verdura"]}),
    "two_sheets.xlsx": ("Punt", 4, {"Length of the hull": [(5, 7), (3, 5), (20, 40), (8, 15)]}),
    "merged.xlsx": ("cat", 2, {"is it a mammal?": [1, 1, 1, 0, 0]}),
    "hidden.xlsx": ("Military orchid", 2, {"Flower": ["pink", "cream", "pink", "brown"]}),
    "hyperlinks.xlsx": ("oak", 2, {"evergreen": [0, 1, 1, 0, 0]}),
    "sheet.ods": ("knife", 2, {"sharp": [1, 0, 0], "metal": [1, 1, 0]}),
}
# What the message names, the first command that it offers, and what that gives.
REFUSED = {
    "number_lists_tight.xlsx": ("[B3]", "--decimal .", {"bristles": [2, (2, 3), 4]}),
    "months.csv": (
        "[B3]",
        "--column Flowering months=months",
        {"Flowering months": ["March+April+May", "January+February+March+April+December"]},
    ),
    "versions.csv": ("[B3]", "--column Firmware=choice", {"Firmware": ["2.9", "2.10", "2.1", "3.0"]}),
    "na_code.csv": ("[B2]", "--column Found in=choice", {"Found in": ["NA", "EU", "AS", "NA", "AF"]}),
    "rules.json": ("'id'", "--layout lists --names then", {"rantai lepas": [1, 0], "ban kempis": [0, 1]}),
    "blank_header.csv": ("row 2", "--layout lists --merge-rows", {"hum": [0.5, 1, 0], "squeal": [0, 0, 1]}),
    "turned.csv": ("header", "--layout columns", {"fronds evergreen": [0, 0, 1]}),
    "state_scores.csv": ("header", "--layout columns", {"Tip": ["blunt", "blunt+sharp", "sharp"]}),
    "unsaved_formulas.xlsx": ("[C2]", "--column has it fur?=yes/no", {"has it fur?": [None] * 4}),
    "errors.xlsx": ("[B2]", "--column colour=choice", {"colour": [None, "red", None, "blue"]}),
    "dates.xlsx": ("[B2]", "--column petals=number", {"petals": [None, (10, 20), None, 5]}),
}


def beginnings(table, expected):
    return {text: contents(table)[text][: len(cells)] for text, cells in expected.items()}


@pytest.mark.parametrize("name", AS_THEY_ARE)
def test_a_file_with_one_meaning_needs_no_options(tmp_path, name):
    table, (first, asked, expected) = Table.load(MORE / name), AS_THEY_ARE[name]
    assert (table.items[0], len(contents(table)), beginnings(table, expected)) == (first, asked, expected)
    table.save(tmp_path / "again.csv")
    assert_same(Table.load(tmp_path / "again.csv"), table)


@pytest.mark.parametrize("name", REFUSED)
def test_the_first_command_offered_reads_a_doubtful_file_rightly(tmp_path, name):
    named, flags, expected = REFUSED[name]
    message, tables = offered(shutil.copy(MORE / name, tmp_path))
    assert named in message.splitlines()[0] and next(iter(tables)) == flags
    assert beginnings(tables[flags], expected) == expected


def test_what_is_shown_and_never_asked():
    assert Table.load(MORE / "two_names.csv").notes.second_names["Fungus reddomus"] == "Red dome"
    assert Table.load(MORE / "hyperlinks.xlsx").notes.links["yew"] == "https://example.org/yew"
    notes = Table.load(MORE / "router.csv").notes
    assert notes.descriptions["DHCP bug"] == "Upgrade to 2.11 and renew the lease."
    assert notes.links["DHCP bug"] == "https://kb.example.org/8"


def test_options_make_a_prior_and_give_a_blank_a_meaning():
    table = Table.load(MORE / "router.csv", column=["Tickets last year=prior"], blank={"Error code": "none"})
    assert table.priors[:2].tolist() == [40, 900] and contents(table)["Error code"][:2] == ["none", "651"]


def test_a_season_runs_over_the_new_year():
    assert contents(Table.load(MORE / "bracket_ranges.csv"))["season"][2] == WINTER


def test_a_worded_number_keeps_its_headings_unit_and_its_digest():
    table = Table.load(MORE / "odd_number.csv")
    assert table.traits[0].unit == "m" and table.questions[0] == "How tall is it: ≥ 8?"


def test_a_rare_score_is_less_likely_and_an_uncertain_one_unknown():
    table = Table.load(MORE / "state_scores.csv", layout="columns")
    assert chances(table, "is its husk hairy?") == [0.25, 1, 0, 0, None]
    assert chances(table, "is its husk smooth?") == [0.75, 0, 0, 1, None]


def test_an_option_picks_the_worksheet_and_the_others_are_named(caplog):
    assert Table.load(MORE / "two_sheets.xlsx").traits[1].unit == "m"
    assert "'Groups', 'Matrix_Carts'" in caplog.text
    assert Table.load(MORE / "two_sheets.xlsx", sheet="matrix_carts").items == ["Gig", "Dray", "Trap"]
    with pytest.raises(InvalidInput, match="no sheet 'Cars' among: 'Groups'"):
        Table.load(MORE / "two_sheets.xlsx", sheet="Cars")


def test_check_prints_a_line_for_each_column_and_takes_roles():
    command = ["table", "check", str(MORE / "hidden.xlsx"), "--column", "Flower=description"]
    assert CliRunner().invoke(app, command).stdout.splitlines()[:7] == [
        "Species         name         Military orchid, Ghost orchid, Spotted orchid and 1 more",
        "Spotted leaves  yes/no       1 yes, 3 no",
        "Flower          description  pink and 2 more",
        "Photo           picture      orchid.jpg; 3 unknown",
        "Left out: hidden row 6 ('DRAFT do not publish'): --hidden reads it",
        "Left out: hidden column D ('Site (confidential)'): --hidden reads it",
        "Left out: the sheet 'More species': --sheet reads it",
    ]
    found = json.loads(
        CliRunner().invoke(app, ["table", "check", str(MORE / "odd_number.csv"), "--json"]).stdout
    )
    assert found["reading"][1] == {
        "column": "height (m)",
        "role": "number",
        "holds": "3 to 40 m",
        "unknown": 1,
    }
