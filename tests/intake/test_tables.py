import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.sheets import MAX_ROWS, MAX_TABLE_BYTES, read_sheets
from grader.intake.tables import TableError, read_matrix, read_table

COLUMNS = {"id": ["student id"], "wind": [], "alpha": ["learning rate"], "note": []}
CLEAN = "id,wind,alpha\n007,true,-0.5\nélève,false,\n"
EUROPEAN = "id;wind;alpha\n007;WAHR;-0,5\nélève;FALSCH;-\n"


def read_cells(data):
    return [list(record.cells) for record in next(read_sheets(data)).records]


def read(data):
    table = read_table(data if isinstance(data, bytes) else data.encode(), COLUMNS, ["id", "alpha"])
    return [(row.text("id"), row.flag("wind"), row.number("alpha")) for row in table.rows]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        EUROPEAN,
        "sep=;\n" + EUROPEAN,
        "Tuning, final, v2\n\n" + EUROPEAN,
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",,\n,,,,\n,").replace("id", ",id"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("-0.5", '"\u22120,5"'),
        CLEAN.replace("-0.5", "(0.5)"),
        CLEAN.replace("-0.5", "-50%"),
        CLEAN.replace("-0.5", "\uff0d\uff10\uff0e\uff15"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("007", '"=""007"""'),
        CLEAN.replace("id,wind,alpha", "Student_ID,WIND ,Learning Rate (initial)"),
        CLEAN.replace("alpha\n", "alpha\n,,(per step)\n"),
        CLEAN.replace("alpha\n", "alpha\n,-,-\n"),
        CLEAN + "Total,,-0.5\n\nSaved on Monday\n",
        CLEAN + "id,wind,alpha\n",
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_each_form_reads_as_the_clean_one(data):
    assert read(data) == [("007", True, -0.5), ("élève", False, None)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "utf-8") for text in ("Baë Lönü-Siçlôrö", "蛊酪盒刻", "ok 👩\u200d💻 ✅", "\u22121.5")),
        ("Étudiant Müller", "cp1252"),
        ("Студент Один", "cp1251"),
        ("学生甲", "gbk"),
    ],
)
def test_text_survives(text, encoding):
    assert read_cells(f"id,name\n1,{text}\n".encode(encoding)) == [["id", "name"], ["1", text]]


def test_an_accent_far_down_a_long_file():
    assert read_cells(("a,b\n" * 60_000 + "é,b\n").encode())[-1] == ["é", "b"]


@pytest.mark.parametrize(
    ("rows", "value"),
    [
        ("id,wind,alpha\n1,on,1.234", 1.234),
        ("id;wind;alpha\n1;on;1,234", 1.234),
        ("id;wind;alpha\n1;on;1.234", 1.234),
        ("id;wind;alpha\n1;on;1.234,5", 1234.5),
        ('id,wind,alpha\n1,on,"1,234"\n2,on,0.5', 1234),
        ("id,wind,alpha\n1,on,1E-3", 0.001),
    ],
)
def test_the_table_settles_its_decimal_mark(rows, value):
    assert read(rows)[0][2] == value


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("Title\nid,wind,alpha\n\n1,on,fast", 'Line 4, column alpha: "fast" is not a number'),
        ("id,wind,alpha\n1,on,NaN", "not a finite number"),
        ("id,wind,alpha\n1,on,1e999", "not a finite number"),
        ("id,wind,alpha\n1,on,1_0", "not a number"),
        ('id,wind,alpha\n1,on,"1,234"', "could mean 1.234 or 1234"),
        ("id;wind;alpha\n1;on;5.000\n2;on;0,5", "could mean 5 or 5000"),
        ("id,wind,alpha\n1,on,0,5", "Line 2 has 4 cells"),
        ("id,wind,alpha\n1,-1,0", "neither true nor false"),
        ('id,wind,alpha\n"1,on,0\n2,on,0', "Line 2 has a quotation mark"),
        ("id,wind\n1,on", "no column called alpha"),
        ("id,alpha,Alpha\n1,2,3", "alpha twice"),
        (b"PK\x03\x04", "xlsx"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (b"", "empty"),
    ],
)
def test_errors_name_the_cause(data, message):
    with pytest.raises(TableError, match=message):
        read(data)


def test_limits():
    for data in (bytes(MAX_TABLE_BYTES + 1), b"1\n" * (MAX_ROWS + 1)):
        with pytest.raises(TableError, match="over the limit"):
            read_cells(data)


VALUES = [[0.0, 1.0, -2.5], [1.0, 0.25, 3.0]]
NAMES = ("up", "down", "left")


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("0,1,-2.5\n1,0.25,3", ()),
        ("0;1;-2,5\n1;0,25;3", ()),
        ("0\t1\t-2,5\n1\t0,25\t3", ()),
        ("0, 1, -2.5,\n1, 0.25, 3,", ()),
        ("   0.0e+00   1.0e+00  -2.5e+00\n   1.0e+00   2.5e-01   3.0e+00\n", ()),
        ("[[ 0.    1.   -2.5 ]\n [ 1.    0.25  3.  ]]", ()),
        ("# up down left\n0 1 -2.5\n1 0.25 3", NAMES),
        ("# up,down,left\n0,1,-2.5\n1,0.25,3", NAMES),
        ("0,1,2\n0.0,1.0,-2.5\n1.0,0.25,3.0", ("0", "1", "2")),
        (",0,1,2\n0,0.0,1.0,-2.5\n1,1.0,0.25,3.0", ("0", "1", "2")),
        ("state,up,down,left\n2,1,0.25,3\n1,0,1,-2.5", NAMES),
        ("row,col,up,down,left\n0,0,0,1,-2.5\n0,1,1,0.25,3", NAMES),
        ('Q table 1\n\n,up,down,left,best\n"(0, 0)",0,1,-2.5,down\n"(0, 1)",1,0.25,3,left', NAMES),
        ('state,up,down,left\n"(0,0)",0,1,-2.5\n"(0,1)",1,0.25,3', NAMES),
        ("up,down,left\n0,1,-2.5\n1,0.25,3\nTotal,1.25,0.5", NAMES),
    ],
)
def test_matrix_forms(text, header):
    matrix = read_matrix(text.encode(), (2, 3))
    assert (matrix.values, matrix.header) == (VALUES, header)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5,2\n3,4\n5,6", "Transpose"),
        ("0,1,2\n0.5,0.5,0.5", "1 rows of 3"),
        (",a,b\n0,0.5,0.5\n1,0.5,0.5", "2 rows of 2"),
        ("state,a,b\n0,0.5,0.5\n1,0.5,0.5", "2 rows of 2"),
        ("7,1,2,3\n9,1,2,3", "2 rows of 4"),
        ("1,2,3\n4,nan,6", 'Line 2, column 2: "nan"'),
        ("a,b,c", "no rows of numbers"),
        ("1,2,3\n" * 200, "too large"),
    ],
)
def test_a_wrong_matrix_is_never_made_to_fit(text, message):
    with pytest.raises(TableError, match=message):
        read_matrix(text.encode(), (2, 3))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=4, max_size=4), min_size=1, max_size=6),
    st.sampled_from([",", " ", ";", "\t", ", "]),
    st.sampled_from(["", "Q table"]),
)
def test_savetxt_round_trip(values, delimiter, header):
    buffer = io.BytesIO()
    np.savetxt(buffer, values, delimiter=delimiter, header=header)
    assert read_matrix(buffer.getvalue(), (len(values), 4)).values == values


PIECES = [*',;\t "\n#[]-.01', "\n", ",", "id", "alpha", "nan", "sep=", "Total", "1,2\n"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=25).map(lambda p: "".join(p).encode()))
def test_any_bytes_give_a_result_or_a_table_error(data):
    for reader in (read, read_cells, lambda data: read_matrix(data, (2, 2)).values):
        try:
            assert isinstance(reader(data), list)
        except TableError as error:
            assert str(error).endswith(".")
