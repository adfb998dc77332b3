import pytest

from grader.errors import RejectedError
from grader.intake import bulk
from grader.intake.bulk import split_bulk
from grader.intake.zips import write_zip


def zipped(files):
    return write_zip(files.items())


CODE = {"solution.py": b"x = 1\n"}
WORK = zipped(CODE)


def split(files):
    return {entry.external_id: entry for entry in split_bulk("submissions.zip", zipped(files))}


@pytest.mark.parametrize("folder", ["", "submissions/"])
def test_canvas(folder):
    files = {
        "studentone_101_9001_A01-1.zip": WORK,
        "student_two_LATE_102_9002_solution-2.py": b"2",
        "student_two_102_9003_q_1_2_report.pdf": b"%PDF",
        "studentthree_103_9004_task-1.py": b"1",
        "studentthree_103_9005_task-2.py": b"2",
        "LATE_anon_aB3x9_9006_work.zip": WORK,
        "studentfour_104_link.html": b"<a>",
        ".DS_Store": b"x",
    }
    entries = split({folder + name: content for name, content in files.items()})
    assert {key: (e.system, e.person_name, e.late, e.anonymous) for key, e in entries.items()} == {
        "101": ("canvas", "studentone", False, False),
        "102": ("canvas", "student_two", True, False),
        "103": ("canvas", "studentthree", False, False),
        "104": ("canvas", "studentfour", False, False),
        "aB3x9": ("canvas", "", True, True),
    }
    assert (entries["101"].archive_name, entries["101"].archive) == ("A01.zip", WORK)
    assert entries["102"].read().files == {"solution.py": b"2", "q_1_2_report.pdf": b"%PDF"}
    assert set(entries["103"].read().files) == {"task-1.py", "task-2.py"}


def test_moodle_from_a_path(tmp_path):
    files = {
        "Étudiant Un_7_assignsubmission_file/work-1.zip": WORK,
        "Étudiant Un_7_assignsubmission_onlinetext/onlinetext.html": b"<p>",
        "Student Two_8_assignsubmission_file_/src/a.py": b"1",
        "Student Two_8_assignsubmission_file_/report.pdf": b"2",
        "Participant_9_assignsubmission_file_solution.py": b"x = 1\n",
    }
    (tmp_path / "all.zip").write_bytes(zipped(files))
    anonymous, two, one = split_bulk("all.zip", tmp_path / "all.zip")
    assert (one.system, one.person_name, one.external_id) == ("moodle", "Étudiant Un", "7")
    assert (one.archive_name, one.archive) == ("work-1.zip", WORK)
    assert two.read().files == {"src/a.py": b"1", "report.pdf": b"2"}
    assert (anonymous.anonymous, anonymous.read().files) == (True, CODE)


@pytest.mark.parametrize("name", ["Student One_7_assignsubmission_file/solution.py", "studentone_7_9001_solution.py"])
def test_a_class_of_one(name):
    assert split({name: CODE["solution.py"]})["7"].read().files == CODE


@pytest.mark.parametrize(
    "names",
    [
        ["solution.py"],
        ["q_1_2_main.py"],
        ["solution.py", "plot_1_500_rewards.png", "plot_2_500_rewards.png"],
        ["policy_1_500_run.py", "reward_1_500_run.png"],
        ["solution.py", "Student One_7_assignsubmission_file/solution.py"],
    ],
)
def test_a_students_zip_is_not_a_bulk_download(names):
    assert split_bulk("a.zip", zipped(dict.fromkeys(names, b"1"))) is None


def test_other_things_are_not_bulk_downloads(tmp_path):
    assert split_bulk("a", tmp_path) is None
    assert split_bulk("a.zip", b"%PDF") is None


def test_bad_files_spoil_nobody_else():
    files = {"a_1_901_a.zip": WORK, "b_2_902_b.zip": b"Rar!", "notes.txt": b"1", "c_3_903_c.py": b"1"}
    data = bytearray(zipped(files))
    data[data.rindex(b"PK\x01\x02") + 16] ^= 1
    stray, good, rar, damaged = split_bulk("submissions.zip", bytes(data))
    assert good.read().files == CODE
    for entry, cause in ((rar, "RAR"), (damaged, "CRC"), (stray, "not named after a person")):
        with pytest.raises(RejectedError, match=cause):
            entry.read()


def test_the_largest_upload_is_the_one_left_out(monkeypatch):
    monkeypatch.setattr(bulk, "MAX_BULK_BYTES", 10_000)
    entries = split({"a_1_901_a.py": bytes(9990), "b_2_902_b.py": bytes(100)})
    assert "too much" in entries["1"].problem
    assert entries["2"].read().files == {"b.py": bytes(100)}


def test_a_class_of_three_thousand(monkeypatch):
    files = {f"student{n}_{n}_{9000 + n}_work.zip": WORK for n in range(1, 3001)}
    assert [entry.archive for entry in split(files).values()] == [WORK] * 3000
    monkeypatch.setattr(bulk, "MAX_BULK_PEOPLE", 2999)
    with pytest.raises(RejectedError, match="2,999 people"):
        split(files)
