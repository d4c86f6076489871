import json

import pytest

from tests.shared.tables.contents import contents
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.formats import Ambiguous

SIGNS = {"fever": [1, 1, 0], "cough": [1, 0, 1], "rash": [0, 1, 0]}
PAIRS = "flu,fever\nflu,cough\npox,fever\npox,rash\ncold,cough\n"
# A file, the options of its likeliest meaning, and what that holds.
REFUSED = {
    "ragged lists": ("flu,fever,cough\npox,rash,fever\ncold,cough\n", "--layout lists", SIGNS),
    "padded lists": ("flu,fever,cough\npox,rash,fever\ncold,cough,\n", "--layout lists", SIGNS),
    "lists in a cell": (
        'disease,symptoms\nflu,"fever, cough"\npox,rash; fever\ncold,cough\n',
        "--layout lists",
        SIGNS,
    ),
    "lists in JSON": (
        '{"flu": ["fever", "cough"], "pox": ["rash", "fever"], "cold": ["cough"]}',
        "--layout lists",
        SIGNS,
    ),
    "cases as lists": (
        "Disease,S 1,S 2\nflu, fever, cough\nflu, cough,\npox,rash,fever\npox,fever,rash\n",
        "--layout lists --merge-rows",
        {"fever": [0.5, 1], "cough": [1, 0], "rash": [0, 1]},
    ),
    "pairs with no header": (
        PAIRS.replace(",", "\t"),
        "--no-header --layout long --names column 1 --questions column 2",
        SIGNS,
    ),
    "names written once": (
        "disease,seen,symptom\nflu,9,fever\n,,cough\npox,4,fever\n,,rash\n,,rash\ncold,7,cough\n,,cough\n",
        "--layout long --names disease --questions symptom",
        SIGNS,
    ),
    "few pairs": (
        "item,feature\nflu,fever\nflu,cough\npox,rash\ncold,cough\n",
        "--layout long --names item --questions feature",
        {"fever": [1, 0, 0], "cough": [1, 0, 1], "rash": [0, 1, 0]},
    ),
    "pairs with a remark": (
        "item,feature,status\n" + PAIRS.replace("\n", ",checked\n"),
        "--layout long --names item --questions feature",
        SIGNS,
    ),
    "questions first": (
        "feature,concept\nfever,flu\ncough,flu\nfever,pox\nrash,pox\ncough,cold\n",
        "--layout long --names concept --questions feature",
        SIGNS,
    ),
    "triples": (
        "plant,trait,value\nsloe,thorny,yes\nsloe,fruit,blue\nsloe,fruit,black\n"
        "ash,thorny,no\nash,height,20-35\nyew,fruit,red\n",
        "--layout long --names plant --questions trait --values value",
        {"thorny": [1, 0, None], "fruit": ["black+blue", None, "red"], "height": [None, (20, 35), None]},
    ),
    "feature norms": (
        "concept,feature,frequency\nowl,has_wings,30\nowl,is_wise,15\nbee,has_wings,24\nbee,is_small,30\n",
        "--layout long --names concept --questions feature --values frequency --scale 30",
        {"has_wings": [1, 0.8], "is_wise": [0.5, 0], "is_small": [0, 1]},
    ),
    "cases, names last": (
        "hot,size,prognosis,\n1,3,flu,\n0,5,flu,\n0,?,pox,\n0,2,pox,\n",
        "--names prognosis --merge-rows",
        {"hot": [0.5, 0], "size": [(3, 5), 2]},
    ),
    "cases with serials": (
        "Id,hot,Species\n1,1,a b\n2,1,a b\n3,0,c d\n4,1,c d\n",
        "--names Species --merge-rows",
        {"hot": [1, 0.5]},
    ),
    "codes, no header": (
        "p,x,t\np,f,t\ne,f,f\ne,f,t\n",
        "--no-header --names column 1 --merge-rows",
        {"column 2": ["f+x", "f"], "column 3": [1, 0.5]},
    ),
    "numbers, no header": ("cat,4,30\nowl,2,45\n", "--no-header", {"column 2": [4, 2], "column 3": [30, 45]}),
    "ARFF": (
        "% pets\n@relation r\n@attribute 'has fur' {0,1}\n@attribute class {cat,eel}\n"
        "@data\n1,cat\n1,cat\n0,eel\n1,eel\n",
        "--names class --merge-rows",
        {"has fur": [1, 0.5]},
    ),
    "names under any heading": ("hot,thingy\n1,kettle\n0,fridge\n", "--names thingy", {"hot": [1, 0]}),
    "features in rows, counted": (
        ",owl,eel\nhas wings,4,0\nis long,1,4\n",
        "--layout columns --scale 4",
        {"has wings": [1, 0], "is long": [0.25, 1]},
    ),
    "kinds of cell in rows": (
        ",owl,eel,cow\nflies,yes,no,no\nlegs,2,0,4\n",
        "--layout columns",
        {"flies": [1, 0, 0], "legs": [2, 0, 4]},
    ),
    "one scale everywhere": (
        "name,a,b,c,d,e\nowl,4,4,4,0,0\neel,0,1,2,4,4\n",
        "--scale 4",
        {"a": [1, 0], "b": [1, 0.25], "c": [1, 0.5], "d": [0, 1], "e": [0, 1]},
    ),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_the_first_meaning_offered_is_the_right_one(load, kind):
    text, flags, expected = REFUSED[kind]
    with pytest.raises(Ambiguous) as refusal:
        load(text, "table.dat")
    _, options = refusal.value.meanings[0]
    assert " ".join(options.flags()) == flags
    assert contents(load(text, "table.dat", **vars(options))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Character,Hair,Glasses\nAl,red,1\nBo,red,0\nCy,grey,1\n",
        "name,hair colour,eye colour\nAl,brown,blue\nBo,black,brown\n",
        "#,Name,Type 1,Type 2,HP,Speed,Rare\n1,Al,Fire,Bug,30,5,no\n2,Bo,Bug,,45,9,yes\n",
        "species,4 legs,2 wings\nAl,1,0\nBo,0,1\n",
        "species,1,2,3\nAl,1,0,2\nBo,0,3,1\n",
        "point,x,y\nAl,12,7\nBo,30,9\n",
        "species,name\nAl,owl\nBo,eel\n",
        "id,common name,furry\n7,Al,1\n8,Bo,0\n",
        "name,sweet,sour,salty,bitter,hot\nAl,5,5,5,1,2\nBo,1,2,3,5,5\n",
        "name\tfurry\tsays\nAl\t1\tnot a lot\nBo\t0\tnot a word\n",
        "name  furry big\nAl    1     0 \nBo    0     1\n",
        '"furry?" "big?"\n"Al" 1 0\n"Bo" 0 1\n"Cy" 0 0\n',
        "| name | furry |\n|---|:---:|\n| Al | yes |\n| Bo | no |\n",
        json.dumps(
            {"version": 1, "people": [{"id": 7, "name": name, "has": {"hat": True}} for name in ("Al", "Bo")]}
        ),
        json.dumps({"Al": {"hat": 1}, "Bo": {"hat": 0.5, "wears": ["tie", "scarf"]}}),
    ],
)
def test_a_plain_sheet_is_not_doubted(load, text):
    assert load(text, "table.txt").items[:2] == ["Al", "Bo"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "question,owl,eel\nflies?,yes,no\nbig?,no,yse\n",
            {"layout": "columns"},
            r"\[C3\].*'yse' is not an answer",
        ),
        (
            "a,b,c\nowl,big?,no\neel,big?,yse\n",
            {"layout": "long", "questions": "b", "values": "c"},
            r"\[C3\].*'yse'",
        ),
        (
            "a,b,c\nowl,big,no\nowl,big,yes\n",
            {"layout": "long", "questions": "b", "values": "c"},
            "(?s)row 2 is about the same.*--merge-rows",
        ),
        ("question,owl,eel\nflies?,yes,no\nbig?,no,yse\n", {}, "but for 'yse':\n.*--layout columns"),
        ("item,a\nowl,1\n", {"names": "nome"}, "no column 'nome' among: 'item', 'a'"),
        ("name,a\n,1\n,0\n,1\n", {}, r"\[A2\].*no name"),
        ("item,a\nowl,1\n", {"layout": "wide"}, "must be one of rows"),
        ("item,a\nowl,1\n", {"values": "a"}, "needs --layout long"),
        ("item,a\nowl,1\n", {"scale": 0}, "above 0"),
        ('[{"name": "owl",}]', {}, "not valid JSON.*line 1"),
        ('{"items": [{"name": "owl"}], "questions": [{"text": "big?"}]}', {}, "several parts"),
    ],
)
def test_a_fault_is_placed_where_the_file_has_it(load, text, options, message):
    with pytest.raises(InvalidInput, match=message):
        load(text, **options)


def test_rows_about_one_pair_are_merged(load):
    text = "a,b,c\nowl,big,no\nowl,big,yes\nowl,big,yes\nowl,big,yes\nowl,wet,no\neel,wet,yes\n"
    table = load(text, layout="long", questions="b", values="c", merge_rows=True)
    assert contents(table) == {"big": [0.75, None], "wet": [0, 1]}


def test_a_command_never_writes_over_another_file(load, tmp_path):
    (tmp_path / "table.npz").touch()
    with pytest.raises(Ambiguous, match=r"table-2\.npz --layout lists"):
        load(REFUSED["ragged lists"][0])
