import gzip
import io
import os
import stat
import struct
import subprocess
import sys
import tarfile
import tracemalloc
import warnings
import zipfile
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import RejectedError
from grader.intake import archive
from grader.intake.archive import pack, read_archive
from grader.intake.bulk import split_bulk

CODE = {"solution.py": b"def solve(reward): ...\n", "lib/helper.py": b"x = 1\n"}
CLEAN = CODE | {"report.pdf": b"%PDF-1.7"}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as file, warnings.catch_warnings(action="ignore"):
        for name, content in members.items() if isinstance(members, dict) else members:
            file.writestr(name, content)
    return buffer.getvalue()


def under(folder, files=CLEAN):
    return {f"{folder}/{name}": content for name, content in files.items()}


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def patched(data, offset, layout, value):
    """Changes a field of the last entry in the central directory."""
    result = bytearray(data)
    struct.pack_into(layout, result, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(result)


def with_raw_names(names, encoding):
    stand_ins = {chr(ord("q") + n) * len(name.encode(encoding)): name for n, name in enumerate(names)}
    data = zipped(dict.fromkeys(stand_ins, b"1"))
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    return data


def tarred():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as file:
        file.addfile(tarfile.TarInfo("solution.py"))
    return buffer.getvalue()


LITTER = ["__MACOSX/A1/._solution.py", "A1/._report.pdf", ".DS_Store", "A1/lib/__pycache__/helper.pyc"]
LITTER += ["A1/.ipynb_checkpoints/a.ipynb", "A1/.git/HEAD", "A1/Thumbs.db", "A1/~$report.docx"]
VENV = {"pyvenv.cfg": b"", "bin/activate": b"", "lib64/python3.11/site-packages/a.py": b""}
FORMS = {
    "clean": (CLEAN, ()),
    "folder": ({"A1/": b""} | under("A1"), ("A1",)),
    "two folders": (under("out/A1"), ("out", "A1")),
    "dot and root": ({"/": b""} | under("."), ()),
    "backslashes": ({name.replace("/", "\\"): data for name, data in under("A1").items()}, ("A1",)),
    "litter": (under("A1") | dict.fromkeys(LITTER, b"x"), ("A1",)),
    "venv beside": (under("A1") | {"rl/": b"", link("rl/bin/python"): b"x"} | under("rl", VENV), ("A1",)),
    "old virtualenv": (CLEAN | {"e/bin/activate": b"", link("e/bin/python"): b"x"}, ()),
    "conda": (CLEAN | {"env/conda-meta/history": b"", "env/python.exe": b"x"}, ()),
    "inner zip": ({"out/A1.zip": zipped(under("A1"))}, ("out", "A1")),
    "inner zip and report": (
        {"code.ZIP": zipped(under("A1", CODE)), "report.pdf": CLEAN["report.pdf"]},
        ("A1",),
    ),
    "folder as empty file": ({"lib": b""} | CLEAN, ()),
    "same file twice": ([*CLEAN.items(), *CODE.items()], ()),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_submission(form):
    members, enclosing = FORMS[form]
    submission = read_archive("a.zip", zipped(members))
    assert (submission.files, submission.enclosing_folders) == (CLEAN, enclosing)
    assert submission.digest == read_archive("b.zip", zipped(CLEAN)).digest


def test_a_zip_of_code_is_opened_beside_the_reports_pictures():
    beside = {"report.pdf": b"%PDF", "figures/Curve.PNG": b"\x89PNG"}
    assert read_archive("a.zip", zipped({"code.zip": zipped(CODE), **beside})).files == CODE | beside


def test_what_lies_beside_something_is_left_in_place():
    for files in ({"src/a.py": b"1", "readme.TXT": b"2"}, CLEAN | {"backup.zip": zipped(CODE)}):
        assert read_archive("a.zip", zipped(files)).files == files


def test_an_environment_made_in_the_project_folder_spares_the_project():
    files = {"solution.py": b"1", "scripts/run.py": b"2"}
    assert read_archive("a.zip", zipped(under("A1", files | VENV))).files == files


def test_empty_folders_are_kept():
    submission = read_archive("a.zip", zipped({"A1/src/a.m": b"1", "A1/figures/": b"", "A1/out/.DS_Store": b"1"}))
    assert (list(submission.files), submission.empty_folders) == (["src/a.m"], ("figures", "out"))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["résumé.pdf", "强化学习.py"]),
        ("cp437", ["résumé final.pdf", "Lösung.py"]),
        ("gbk", ["强化学习实验报告.pdf", "第二题代码.py"]),
        ("cp932", ["結果の表とグラフ.pdf", "ソースコード.py"]),
        ("cp866", ["отчет по работе.pdf", "решение.py"]),
    ],
)
def test_names_without_the_utf8_flag(encoding, names):
    assert set(read_archive("a.zip", with_raw_names(names, encoding)).files) == set(names)


def test_the_unicode_path_field_wins():
    info = zipfile.ZipInfo("qqqq.py")
    body = struct.pack("<BI", 1, zlib.crc32(b"\x9d\xa2d\xab.py")) + "Łódź.py".encode()
    info.extra = struct.pack("<HH", 0x7075, len(body)) + body
    data = zipped({info: b"1"}).replace(b"qqqq", b"\x9d\xa2d\xab")
    assert list(read_archive("a.zip", data).files) == ["Łódź.py"]


def test_names_are_composed_and_harmless():
    files = read_archive("a.zip", zipped({"e\u0301.py": b"", "a\x1b[2J\n\u202e.py": b""})).files
    assert set(files) == {"é.py", "a_[2J__.py"}


ONE = zipped({"a.py": b"print(1)\n" * 50})
REFUSALS = {
    "password": (patched(ONE, 8, "<H", 1), "password"),
    "rar": (b"Rar!\x1a\x07\x01\x00", "RAR"),
    "inner rar": (zipped({"a.rar": b"Rar!\x1a", "r.pdf": b""}), '"a.rar" inside "a.zip" is a RAR'),
    "7z": (b"7z\xbc\xaf\x27\x1c", "7z"),
    "tar": (tarred(), "a tar archive"),
    "gzip": (gzip.compress(tarred()), "gzip"),
    "pdf": (b"%PDF-1.7", "a PDF"),
    "script": (b"print(1)", "not a zip file"),
    "docx": (zipped({"[Content_Types].xml": b"x", "word/document.xml": b"x"}), "Office"),
    "cut off": (ONE[:-30], "cut off"),
    "cut after a backup": (zipped({"old.zip": ONE, "a.py": b"1" * 900}, zipfile.ZIP_STORED)[:700], "cut off"),
    "crc": (patched(ONE, 16, "<I", 1), "CRC"),
    "size overstated": (patched(ONE, 24, "<I", 9999), "size and checksum"),
    "overlap": (patched(zipped(CLEAN), 42, "<I", 0), "overlap"),
    "deflate64": (patched(ONE, 10, "<H", 9), "Deflate64"),
    "bzip2": (zipped(CLEAN, zipfile.ZIP_BZIP2), "bzip2"),
    "lzma": (zipped(CLEAN, zipfile.ZIP_LZMA), "LZMA"),
    "parent": (zipped({"a/../../b.py": b""}), "outside"),
    "parent on windows": (zipped({"..\\b.py": b""}), "outside"),
    "absolute": (zipped({"/tmp/b.py": b""}), "outside"),
    "drive": (zipped({"C:\\b.py": b""}), "outside"),
    "link": (zipped({link("a.py"): b"b.py"}), "is a link"),
    "no bytes": (b"", "0 bytes"),
    "no entries": (zipped({}), "empty"),
    "only litter": (zipped({"A1/": b"", "A1/.DS_Store": b"1"}), "empty"),
    "duplicate": (zipped([("a.py", b"1"), ("./a.py", b"2")]), 'two different files called "./a.py"'),
    "clash": (zipped({"a": b"1", "a/b.py": b"2"}), "both a file and a folder"),
    "two zips": (zipped({"v1.zip": ONE, "v2.zip": ONE}), '"v1.zip" and "v2.zip"'),
    "long name": (zipped({"é" * 128: b""}), "too long"),
    "deep folders": (zipped({"a/" * 33 + "b": b""}), "folders deep"),
    "deep zips": (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": ONE})})})}), "3 deep"),
    "many files": (zipped({str(n): b"" for n in range(archive.MAX_FILES + 1)}), "more than 5000"),
    "unpacked size": (patched(ONE, 24, "<I", archive.MAX_UNPACKED_BYTES + 1), "limit of 200 MB"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_each_refusal_names_its_cause(case):
    data, cause = REFUSALS[case]
    with pytest.raises(RejectedError, match=cause):
        read_archive("a.zip", data)


def test_litter_does_not_count_towards_the_unpacked_size():
    data = patched(zipped(CLEAN | {".venv/torch.so": b"x"}), 24, "<I", 2**31)
    assert read_archive("a.zip", data).files == CLEAN


def test_a_large_archive_and_a_huge_directory_are_refused():
    with pytest.raises(RejectedError, match="limit of 50 MB"):
        read_archive("a.zip", bytes(archive.MAX_ARCHIVE_BYTES + 1))
    size = archive.MAX_DIRECTORY_BYTES + 1
    with pytest.raises(RejectedError, match="far too many files"):
        read_archive("a.zip", b"PK" + bytes(size) + struct.pack("<4s4H2IH", b"PK\x05\x06", 0, 0, 1, 1, size, 2, 0))


def test_an_understated_size_is_never_unpacked():
    data = patched(zipped({"a.py": bytes(30_000_000)}), 24, "<I", 10)
    tracemalloc.start()
    try:
        with pytest.raises(RejectedError, match="damaged"):
            read_archive("a.zip", data)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


SEEDS = [
    zipped(under("A1") | {"é/": b""}),
    zipped({"a.zip": zipped(CODE, zipfile.ZIP_STORED)}, zipfile.ZIP_STORED),
    zipped({"one_11_501_a.zip": ONE, "two_LATE_12_502_a-1.py": b"1"}),
]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 4), st.binary(max_size=4)), min_size=1, max_size=4),
    st.booleans(),
)
def test_mutated_zips_are_read_or_rejected(seed, edits, keep_length):
    data = bytearray(seed)
    for position, length, replacement in edits:
        position %= len(data)
        data[position : position + (len(replacement) if keep_length else length)] = replacement
    split_bulk("a.zip", bytes(data))
    try:
        submission = read_archive("a.zip", bytes(data))
    except RejectedError as error:
        assert "a.zip" in str(error)
    else:
        assert submission.files
        assert not any({"", ".", ".."} & set(path.split("/")) for path in submission.files)


@pytest.fixture
def folder(tmp_path):
    for name, content in (under("A1") | under("A1/env", VENV) | {"A1/.git/HEAD": b"x"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "A1/env/bin/python").symlink_to(sys.executable)
    (tmp_path / "A1/figures").mkdir()
    return tmp_path / "A1"


def test_a_folder_packs_the_same_from_anywhere_at_any_time(folder, monkeypatch):
    data = pack(folder)
    submission = read_archive("A1", data)
    assert (submission.files, submission.enclosing_folders) == (CLEAN, ("A1",))
    assert submission.empty_folders == ("figures",)
    os.utime(folder / "solution.py", (0, 0))
    monkeypatch.chdir(folder)
    assert pack(Path()) == pack(Path("lib/..")) == data


def test_pack_refuses_links_pipes_and_missing_paths(folder):
    with pytest.raises(RejectedError, match="cannot be read"):
        pack(folder / "missing")
    os.mkfifo(folder / "pipe")
    with pytest.raises(RejectedError, match="not an ordinary file"):
        pack(folder)
    (folder / "alias").symlink_to("lib")
    with pytest.raises(RejectedError, match="is a link"):
        pack(folder)


def test_pack_takes_a_file_as_it_is_up_to_the_limit(tmp_path):
    path = tmp_path / "a.zip"
    path.write_bytes(b"anything")
    assert pack(path) == b"anything"
    os.truncate(path, archive.MAX_ARCHIVE_BYTES + 1)
    with pytest.raises(RejectedError, match="limit of 50 MB"):
        pack(path)


def test_a_students_client_can_import_these_packages():
    modules = "grader.intake.bulk, grader.intake.tables, grader.gradebook.roster, grader.gradebook.export"
    script = f"import sys, {modules}; print(*sorted({{'numpy', 'sqlalchemy', 'resource'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
