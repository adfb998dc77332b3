"""Who is in a course, from a plain CSV or from Canvas, Moodle or Gradescope."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from grader.gradebook.worksheet import read_worksheet
from grader.intake.numerals import is_blank
from grader.intake.tables import Row, Table, TableError, fold, read_table
from grader.intake.text import harmless, quoted

Role = Literal["student", "ta", "instructor"]

MAX_PEOPLE = 20_000
MAX_FIELD_LENGTH = 255

_COLUMNS = {
    name: spellings.split(",")
    for name, spellings in {
        "id": "student id,sid,id number,student number,student no,matric number,matric no,"
        "matriculation number,matrikelnummer,id-nummer,numéro d'identification,número de id,user id,"
        "username,net id,login,identifier",
        "email": "email address,student email,mail,e-mail-adresse,adresse de courriel,adresse e-mail,"
        "courriel,dirección de correo,correo electrónico,correo,e-mailadres,endereço de email,"
        "indirizzo email",
        "name": "full name,student name,vollständiger name,nom complet,nombre completo",
        "first name": "given name,forename,first,vorname,prénom,nombre,voornaam,nome",
        "last name": "surname,family name,last,nachname,nom de famille,nom,apellido(s),apellidos,"
        "achternaam,cognome,sobrenome",
        "role": "roles,user role,course role,rolle,rol",
        "section": "sections,section name,group,groups,gruppen,groupes,grupos",
        "student": "",
        "canvas id": "canvas user id",
        "moodle id": "",
        "sis user id": "",
        "sis login id": "",
    }.items()
}
_ROLE_WORDS: dict[Role, str] = {
    "student": "student students learner studentenrollment teilnehmerin etudiant estudiante",
    "ta": "ta teachingassistant assistant reader grader marker tutor noneditingteacher taenrollment",
    "instructor": "instructor teacher editingteacher lecturer professor teacherenrollment",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_EMAIL = re.compile(r"(?:[^<>@]*<)?(?:mailto:)?([^\s<>@,;]+@[^\s<>@,;]+)>?")


@dataclass(frozen=True)
class RosterEntry:
    """What the file does not give is empty. Where it gives no id, the email address is the id."""

    id: str
    email: str
    name: str = ""
    role: Role | None = None
    section: str = ""
    canvas_id: str = ""
    moodle_id: str = ""
    line: int = 0


def read_roster(data: bytes) -> list[RosterEntry]:
    found = list(_entries(data))
    if not found:
        raise TableError("The roster lists nobody. Add a row for each person below the header.")
    if len(found) > MAX_PEOPLE:
        raise TableError(f"The roster lists more than {MAX_PEOPLE:,} people. Split it.")
    entries = list(map(_checked, found))
    for key in ("email", "id", "canvas_id", "moodle_id"):
        lines: dict[str, int] = {}
        for entry in entries:
            value = getattr(entry, key)
            if value and (first := lines.setdefault(value.casefold(), entry.line)) != entry.line:
                raise TableError(
                    f"Line {entry.line} repeats the {key} {quoted(value)} of line {first}. List each person once."
                )
    return entries


def _entries(data: bytes) -> Iterator[RosterEntry]:
    if worksheet := read_worksheet(data):
        for person in worksheet.participants:
            yield RosterEntry(person.id, person.email, person.name, moodle_id=person.moodle_id, line=person.line)
        return
    table = read_table(data, _COLUMNS, required=())
    found = table.columns.keys()
    if {"student", "id"} <= found and not found & {"email", "role"} and found & {"section", "sis login id"}:
        yield from _canvas_entries(table)
    elif found & {"id", "email", "sis user id"}:
        yield from map(_plain_entry, table.rows)
    else:
        raise TableError("The roster has neither an id nor an email column. Use the header id,email,name,role.")


def _plain_entry(row: Row) -> RosterEntry:
    first, last = row.text("first name"), row.text("last name")
    whole = row.text("name") or row.text("student")
    # Beside a first name and no last name, "Name" is the last name.
    name = f"{first} {last or whole}" if first and (last or first not in whole) else whole or last
    role_word = fold(_value(row, "role"))
    if role_word and role_word not in _ROLES:
        raise row.error("role", "is not a role. Write student, ta or instructor")
    return RosterEntry(
        id=_value(row, "id") or _value(row, "sis user id"),
        email=_value(row, "email"),
        name=name,
        role=_ROLES.get(role_word),
        section=row.text("section"),
        canvas_id=_value(row, "canvas id"),
        moodle_id=_value(row, "moodle id"),
        line=row.line,
    )


def _canvas_entries(table: Table) -> Iterator[RosterEntry]:
    for row in table.rows:
        name, canvas_id = row.text("student"), row.text("id")
        sis_id, login = row.text("sis user id"), row.text("sis login id")
        # The posting policy and Points Possible rows.
        if not (canvas_id or sis_id or login or row.text("section")):
            continue
        # The test student's name is translated, but its login is always a hash.
        if not sis_id and (fold(name) in ("studenttest", "teststudent") or re.fullmatch("[0-9a-f]{40}", login)):
            continue
        email = login if "@" in login else ""
        person_id = sis_id or (canvas_id if email else login) or canvas_id
        yield RosterEntry(person_id, email, name, section=row.text("section"), canvas_id=canvas_id, line=row.line)


def _value(row: Row, name: str) -> str:
    return "" if is_blank(row.text(name)) else row.text(name)


def _checked(entry: RosterEntry) -> RosterEntry:
    def error(column: str, value: str, complaint: str) -> TableError:
        return TableError(f"Line {entry.line}, column {column}: {quoted(value)} {complaint}.")

    if not (entry.id or entry.email):
        raise TableError(f"Line {entry.line} has neither an id nor an email address. Add one, or remove the row.")
    for column in ("id", "email", "name", "canvas_id", "moodle_id"):
        value = getattr(entry, column)
        if len(value) > MAX_FIELD_LENGTH:
            raise error(column, value, f"is longer than {MAX_FIELD_LENGTH} characters. Shorten it")
        if "\n" in value and "@" in value:
            raise error(column, value, "runs over several lines. Check its quotation marks")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", entry.id, re.I):
        raise error("id", entry.id, "was rounded by a spreadsheet. Format the column as text and enter it again")
    address = _EMAIL.fullmatch(entry.email.lower())
    if entry.email and not address:
        raise error("email", entry.email, "is not an email address. Correct it, or leave it empty")
    email = harmless(address[1]) if address else ""
    return replace(
        entry,
        id=_id(entry.id) or email,
        email=email,
        name=_one_line(entry.name),
        section=_one_line(entry.section)[:MAX_FIELD_LENGTH],
        canvas_id=_id(entry.canvas_id),
        moodle_id=_id(entry.moodle_id),
    )


def _id(text: str) -> str:
    """pandas turns a column of numbers with a gap in it into floats, and Canvas's own export has such a gap."""
    return _one_line(re.sub(r"^(\d+)\.0$", r"\1", text))


def _one_line(text: str) -> str:
    return harmless(" ".join(text.split()))
