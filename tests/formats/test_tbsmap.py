import re
from pathlib import Path

import pytest

import rulekit
from rulekit.formats.tbsmap import import_tbsmap

REAL_MAPS = Path(__file__).parents[3] / "shared" / "conformance" / "maps"
MAP = """SIZEX[5];SIZEY[4];
TURNLIMIT[9];HPTHRESHOLD[2];
UNITNUMRED[1];UNITNUMBLUE[1];
AUTHOR[rulekit];
UNIT[1,1,panzer,0,10,0];
UNIT[3,2,infantry,1,7,5];
MAP[0,0,0,0,0];
MAP[0,1,3,0,0];
MAP[0,2,5,1,0];
MAP[0,0,0,0,0];
"""
LINES = MAP.splitlines(keepends=True)
QUIRKS = {
    "bom": MAP.encode("utf-8-sig"),
    "utf-16": MAP.encode("utf-16"),
    "shift-jis with brackets inside characters": ("MAPCOM[ゼロゾーン];" + MAP).encode("cp932"),
    "comment in no encoding": b"MAPCOM[\x81\xff\x8d\x00\xe3];" + MAP.encode(),
    "comment that quotes a record": MAP + "MAPCOM[was SIZEX[9]];",
    "comment before a tag": MAP.replace("UNIT[3", "// 青の歩兵 blue\nUNIT[3").replace("TURN", "# limits\nTURN"),
    "comment that describes a record": MAP.replace("UNIT[1", "// UNIT[x,y,kind,seat,hp,acted]\nUNIT[1"),
    "missing semicolons": MAP.replace("10,0];", "10,0]").replace("[rulekit];", "[rulekit]"),
    "crlf and blank lines": MAP.replace("\n", "\r\n") + "\r\n\r\n",
    "line break inside a record": MAP.replace("TURNLIMIT", "TURN\r\nLIMIT").replace("panzer", "pan\nzer"),
    "no last semicolon": MAP.rstrip(";\n"),
    "blanks": MAP.replace(",", " , ").replace(";", " ; \t").replace("[9]", "[ 9 ]"),
    "map before units": "".join(LINES[6:] + LINES[:6]),
    "wrong unit count": MAP.replace("RED[1]", "RED[many]"),
    "repeated number": "SIZEX[99];TURNLIMIT[0];" + MAP,
    "text after the bracket": MAP.replace("[9]", "[9] turns"),
    "full-width": MAP.replace("[9];", "［９］；"),
    "other case": MAP.swapcase(),
}


@pytest.fixture
def save(tmp_path):
    def save(content):
        (path := tmp_path / "島 1.tbsmap").write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


def test_a_map_gives_the_board_the_units_and_the_limits(save):
    state = rulekit.load(f"tubstap:map={save(MAP)}", engine="interpreter").start()
    facts = {
        "cell": "{A1,B1,C1,A2,B2,C2}",
        "B1.ground == forest and C1.ground == blocked and A2.ground == sea": "true",
        "turn_limit * 10 + hp_threshold": "92",
        "{u.at for u in unit if u.owner == 1 and u.hp == 7 and u.acted and u.class == infantry}": "{C2}",
        "{u.at for u in unit if u.owner == 0 and u.hp == 10 and not u.acted and u.class == panzer}": "{A1}",
    }
    assert {question: str(state.evaluate(question)) for question in facts} == facts


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_quirk_changes_nothing(save, quirk):
    assert import_tbsmap(save(QUIRKS[quirk])).text == import_tbsmap(save(MAP)).text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("SIZEY[4];", "", "no SIZEY record"),
        ("SIZEX[5]", "SIZEX[five]", "`SIZEX[five]`, the width with its border must be a whole number"),
        ("SIZEX[5]", "SIZEX[9999]", "the limit is 4,096 cells"),
        ("TURNLIMIT[9]", "TURNLIMIT[0]", "`TURNLIMIT[0]`, the turn limit must be at least 1"),
        ("HPTHRESHOLD[2]", "HPTHRESHOLD[-1]", "`HPTHRESHOLD[-1]`, the threshold must be at least 0"),
        ("MAP[0,1,3,0,0];", "", "`SIZEY[4]`, there are 4 rows, but the file has 3 MAP records"),
        ("0,1,3,0,0", "0,1,3,0", "`MAP[0,1,3,0]`, there are 4 terrain codes, but SIZEX is 5"),
        ("0,1,3,0,0", "0,1,7,0,0", "`MAP[0,1,7,0,0]`, a terrain code must be from 0 to 6"),
        ("0,1,3,0,0", "0,1,3,0,1", "`MAP[0,1,3,0,1]`, a cell of the border is not 0"),
        ("panzer", "panther", "Did you mean `panzer`"),
        ("panzer,0", "panzer,2", "`UNIT[1,1,panzer,2,10,0]`, the seat must be from 0 to 1"),
        ("0,10,0]", "0,11,0]", "HP must be from 1 to 10, not 11"),
        ("0,10,0]", "0,10]", "there are 5 values, not 6"),
        ("0,10,0]", "0,10,0", "the closing `]` is missing"),
        ("UNIT[1,1", "UNIT[0,1", "x, to be on the board, must be from 1 to 3"),
        ("UNIT[1,1", "UNIT[3,1", "stands on a blocked cell"),
        ("UNIT[1,1", "UNIT[3,2", "stands on another"),
        ("infantry,1", "infantry,0", "no UNIT record for Blue"),
    ],
)
def test_a_broken_map_names_the_record(save, old, new, cause):
    with pytest.raises(rulekit.LoadError, match=re.escape(cause)):
        import_tbsmap(save(MAP.replace(old, new)))


@pytest.mark.skipif(not REAL_MAPS.is_dir(), reason="TUBSTAP's own maps are not beside this checkout")
def test_real_maps_keep_every_unit():
    for path in REAL_MAPS.glob("*.tbsmap"):
        state = rulekit.load("tubstap", params={"map": path}, engine="interpreter").start()
        assert state.evaluate("size(unit)").python == path.read_bytes().count(b"UNIT["), path.name
