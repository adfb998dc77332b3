"""A YAML file of a spec's, read under limits, which can say on which line a field stands."""

import codecs
import re
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from grader.declaration import FieldError
from grader.errors import SpecError
from grader.intake.text import harmless
from grader.spec.explanations import mistakes_in

M = TypeVar("M", bound=BaseModel)

MAX_BYTES = 1024 * 1024
MAX_VALUES = 100_000  # once aliases are expanded
MAX_DEPTH = 20

_MISTAKES_SHOWN = 10
# Rows with no bar above them, which YAML would join into one, or take for comments where they begin with #.
# Keys or dashes below it, perhaps after a comment, are a world that is called `map` or a list of rows.
_BARLESS_MAP = re.compile(
    r"""^( *)(?P<key>map|desc): *([^ \n|"'\[{&*].*)?\n+\1 +(?!(#.*\n +)*(\w\w+:|-)\s)[^-\["'{ \n]""", re.MULTILINE
)
# A wall that YAML would take for the start of a comment: in a list of rows, or as a key of the legend.
_WALL_IN_A_ROW = re.compile(r" *#(\S*|( +\S)*) *$")
_WALL_AS_A_KEY = re.compile(r"^ +#: *\{", re.MULTILINE)
_TAG = "tag:yaml.org,2002:"
# As in YAML 1.2. PyYAML's own rules read 010 as 8, 1:30 as 90, 1e-5 as text and `on` as true.
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9_]{0,30})",
    "float": r"[-+]?(\.[0-9]+|[0-9]+\.[0-9]*|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}
# What a web page or a word processor puts in place of a space.
_PASTED = re.compile(r"^ *[\u00a0\u2002-\u200b\u3000]|^[ -]*\w+:\u00a0", re.MULTILINE)


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {None: [(_TAG + name, re.compile(f"(?:{form})$")) for name, form in _SCALARS.items()]}


class Document:
    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        if len(content) > MAX_BYTES:
            raise SpecError(f"{name} is larger than {MAX_BYTES // 1024} kB. Put large matrices in files of their own.")
        text = self._decoded(content)
        if barless := _BARLESS_MAP.search(text):
            raise self._joined_rows(text.count("\n", 0, barless.start()), barless["key"])
        if wall := _WALL_AS_A_KEY.search(text):
            raise self._at_line(text.count("\n", 0, wall.start()), 'YAML takes this for a comment. Write `"#":`.')
        self._lines = text.split("\n")
        try:
            self._refuse_past_limits(text)
            loader = _Loader(text)
            self._root = loader.get_single_node()
            self._vet_keys(self._root)
            self._data: Any = {} if self._root is None else loader.construct_document(self._root)
        except yaml.MarkedYAMLError as error:
            raise self._not_yaml(error) from None
        except yaml.reader.ReaderError as error:
            line = text.encode()[: error.position].count(b"\n")
            raise self._at_line(line, "This line has a control character. Type it again.") from None
        except (ValueError, KeyError, AttributeError) as error:  # from a tag, such as !!int, on what is no such thing
            raise SpecError(
                harmless(f"{name} has a value that does not fit its !! tag ({error}). Remove the tag.")
            ) from None

    def read_as(self, model: type[M]) -> M:
        try:
            return model.model_validate(self._data)
        except ValidationError as invalid:
            # A value that fits none of a field's types has an error for each. The first will do.
            by_field = {
                self._find(mistake)[1] or str(mistake): mistake for mistake in [*mistakes_in(model, invalid)][::-1]
            }
            mistakes = sorted(by_field.values(), key=self._find)[:_MISTAKES_SHOWN]
            raise SpecError("\n".join(str(self.error(mistake)) for mistake in mistakes)) from None

    def error(self, mistake: FieldError) -> SpecError:
        line, field = self._find(mistake)
        return self._at_line(line, f"{field}: {mistake}" if field else str(mistake))

    def _find(self, mistake: FieldError) -> tuple[int, str]:
        """The line and the name of the nearest field that is written in the file."""
        node, line, path = self._root, 0, []
        for key in mistake.place:
            if isinstance(node, yaml.ScalarNode) and node.style == "|" and isinstance(key, int):
                rows = [number for number, row in enumerate(node.value.splitlines(), 1) if row.strip()]
                line += rows[key]
                break
            if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = marked = node.value[key]
            elif isinstance(node, yaml.MappingNode) and (pairs := [p for p in node.value if p[0].value == str(key)]):
                marked, node = pairs[-1]  # a mapping's own keys come after those that it merges in
            else:
                continue  # a field that was left out, or the name that pydantic gives one choice of several
            line = marked.start_mark.line
            path.append(f"[{key}]" if isinstance(key, int) else f".{key}")
        return line, "".join(path).removeprefix(".")

    def _at_line(self, line: int, message: str) -> SpecError:
        return SpecError(harmless(f"{self.name}, line {line + 1}: {message}"))

    def _joined_rows(self, line: int, key: str) -> SpecError:
        return self._at_line(line, f"YAML would join these rows into one. Write `{key}: |` above them.")

    def _decoded(self, content: bytes) -> str:
        try:
            text = content.decode("utf-16" if content[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
        except UnicodeDecodeError as error:
            line = content[: error.start].count(b"\n")
            raise self._at_line(line, "This is not UTF-8. Save the file again, with UTF-8 as its encoding.") from None
        text = re.sub(r"\r\r?\n|\r", "\n", text)
        if pasted := _PASTED.search(text):
            line = text.count("\n", 0, pasted.end())
            raise self._at_line(line, "This line has a non-breaking space, as pasted text can. Type a plain space.")
        return text

    def _not_yaml(self, error: yaml.MarkedYAMLError) -> SpecError:
        line = error.problem_mark.line if error.problem_mark else 0
        fix = "Line it up with the lines beside it, and put quotes round text that has : or # or begins with a symbol."
        written = self._lines[line] if line < len(self._lines) else ""
        if written.startswith("```"):
            return self._at_line(line, "This is a Markdown fence, pasted along with the spec. Remove it.")
        if re.match(r" *\t", written):
            return self._at_line(line, "This line is indented with a tab. Use spaces.")
        if error.context_mark and re.search("flow|quoted", error.context or ""):
            line, fix = error.context_mark.line, "Close each bracket and quotation mark, and put commas between items."
        elif error.context_mark and "simple key" in (error.context or ""):
            line, fix = error.context_mark.line, "Write `key: value`, with a space after the colon."
        problem = " ".join(filter(None, (error.context, error.problem)))
        return self._at_line(line, f"This is not valid YAML ({problem}). {fix}")

    def _refuse_past_limits(self, text: str) -> None:
        """From the stream of events, before anything recurses or expands an alias."""
        values, sizes = 0, dict[str | None, int]()
        opened: list[tuple[str | None, int]] = []
        for event in yaml.parse(text, _Loader):
            if isinstance(event, yaml.AliasEvent):
                inside_itself = any(anchor == event.anchor for anchor, _ in opened)
                values += MAX_VALUES if inside_itself else sizes.get(event.anchor, 1)
            elif isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, values))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = opened.pop()
                sizes[anchor] = values - before
            values += 1
            if values > MAX_VALUES or len(opened) > MAX_DEPTH:
                limits = f"A file may hold {MAX_VALUES:,} values, with aliases expanded, and nest {MAX_DEPTH} deep."
                raise self._at_line(event.start_mark.line if event.start_mark else 0, limits)

    def _vet_keys(self, node: yaml.Node | None) -> None:
        """For what YAML would do in silence: keep the last of two keys, read ~ as nothing, or join quoted rows."""
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                self._vet_keys(item)
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                line = key.start_mark.line
                if not isinstance(key, yaml.ScalarNode):
                    raise self._at_line(line, "A key must be plain text. Put quotes round it.")
                if key.value in seen:
                    raise self._at_line(line, f"{key.value} is given twice. Keep one.")
                if key.value in ("map", "desc") and _is_joined(value):
                    raise self._joined_rows(line, key.value)
                if key.value == "map" and any(other.value == "grid" for _, other in node.value):
                    self._keep_as_typed(value)
                seen.add(key.value)
                key.tag = _TAG + ("merge" if key.value == "<<" else "str")
                self._vet_keys(value)

    def _keep_as_typed(self, rows: Any) -> None:
        """In a map, the row .110 is no number, and a wall starts no comment."""
        if isinstance(rows, yaml.SequenceNode):
            for row in rows.value:
                self._keep_as_typed(row)
        elif isinstance(rows, yaml.ScalarNode) and not rows.style:
            end = rows.end_mark
            if end.line < len(self._lines) and _WALL_IN_A_ROW.match(self._lines[end.line], end.column):
                raise self._at_line(end.line, "YAML takes this # for the start of a comment. Put quotes round the row.")
            rows.tag = _TAG + "str"


def _is_joined(node: Any) -> bool:
    is_quoted = isinstance(node, yaml.ScalarNode) and node.style in ("'", '"')
    return is_quoted and node.end_mark.line > node.start_mark.line and "\n" not in node.value
