"""A YAML file of a spec's, read under limits, which can say on which line a field stands."""

from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from grader.declaration import FieldError, Place, likely_meant
from grader.errors import SpecError
from grader.intake.text import harmless

M = TypeVar("M", bound=BaseModel)

MAX_BYTES = 1024 * 1024
MAX_VALUES = 100_000  # once aliases are expanded
MAX_DEPTH = 20

_MISTAKES_SHOWN = 10


class Document:
    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        if len(content) > MAX_BYTES:
            raise SpecError(f"{name} is larger than {MAX_BYTES // 1024} kB. Put large matrices in files of their own.")
        try:
            self._refuse_past_limits(content)
            self._root = yaml.compose(content, yaml.CSafeLoader)
            self._refuse_repeated_keys(self._root)
            self._data = yaml.load(content, yaml.CSafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            problem = " ".join(filter(None, (error.context, error.problem)))
            raise self._at_line(
                mark.line if mark else 0,
                f"This is not valid YAML: {problem}. Indent with spaces, and put quotes round text that has : or #.",
            ) from None
        except (yaml.YAMLError, ValueError) as error:
            raise SpecError(f"{name} cannot be read as YAML in UTF-8: {harmless(str(error))}") from None

    def read_as(self, model: type[M]) -> M:
        try:
            return model.model_validate(self._data)
        except ValidationError as invalid:
            # A misspelt key is also a missing one, and a wrong item also makes its list too short.
            details = invalid.errors()
            unknown = {detail["loc"][:-1] for detail in details if detail["type"] == "extra_forbidden"}
            causes = [
                detail
                for detail in details
                if not (detail["type"] == "missing" and detail["loc"][:-1] in unknown)
                and not (detail["type"] == "too_short" and len(details) > 1)
            ]
            lines = dict.fromkeys(str(self.error(_explained(model, detail))) for detail in causes or details)
            raise SpecError("\n".join(list(lines)[:_MISTAKES_SHOWN])) from None

    def error(self, mistake: FieldError) -> SpecError:
        node, line, path = self._root, 0, []
        for key in mistake.place:
            if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = marked = node.value[key]
            elif isinstance(node, yaml.MappingNode) and (pairs := [p for p in node.value if p[0].value == str(key)]):
                marked, node = pairs[0]
            else:
                continue  # a field that was left out, or the name that pydantic gives one choice of several
            line = marked.start_mark.line
            path.append(f"[{key}]" if isinstance(key, int) else f".{key}")
        field = "".join(path).lstrip(".")
        return self._at_line(line, f"{field}: {mistake}" if field else str(mistake))

    def _at_line(self, line: int, message: str) -> SpecError:
        return SpecError(harmless(f"{self.name}, line {line + 1}: {message}"))

    def _refuse_past_limits(self, content: bytes) -> None:
        """From the stream of events, before anything recurses or expands an alias."""
        values, sizes = 0, dict[str | None, int]()
        opened: list[tuple[str | None, int]] = []
        for event in yaml.parse(content, yaml.CSafeLoader):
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

    def _refuse_repeated_keys(self, node: yaml.Node | None) -> None:
        """YAML would keep the last in silence."""
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                self._refuse_repeated_keys(item)
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if str(key.value) in seen:
                    raise self._at_line(key.start_mark.line, f"{key.value} is given twice. Keep one.")
                seen.add(str(key.value))
                self._refuse_repeated_keys(value)


def _explained(model: type[BaseModel], detail: ErrorDetails) -> FieldError:
    place, context = detail["loc"], detail.get("ctx", {})
    if isinstance(cause := context.get("error"), FieldError):
        return cause.within(*place)
    match detail["type"]:
        case "extra_forbidden":
            message = f"This key is not known. {likely_meant(str(place[-1]), _keys_at(model, place[:-1]))}"
        case "missing":
            message = f"`{place[-1]}` is missing." if isinstance(place[-1], str) else "A value is missing."
        case "union_tag_not_found":
            message = "`kind` is missing."
        case "union_tag_invalid":
            kinds = context["expected_tags"].replace("'", "").split(", ")
            return FieldError(f"{context['tag']} is not a kind. {likely_meant(context['tag'], kinds)}", *place, "kind")
        case "model_type" | "model_attributes_type" | "dict_type":
            message = "Expected lines of the form `key: value` here."
        case "tuple_type":
            message = "Expected a list here, such as [a, b]."
        case "string_pattern_mismatch":
            message = f"{detail['input']} is not a usable name. Use letters a to z, digits and _, with no spaces."
        case _:
            message = f"{cause or detail['msg']}".rstrip(".") + "."
    return FieldError(message, *place)


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    """The fields of the model that pydantic tried at this place."""
    models = [model]
    for key in place:
        if tagged := [
            m for m in models if "kind" in m.model_fields and key in get_args(m.model_fields["kind"].annotation)
        ]:
            models = tagged
        elif len(models) == 1 and key in models[0].model_fields:
            models = list(_models_in(models[0].model_fields[str(key)].annotation)) or models
    return list(models[0].model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if get_origin(annotation) in (Annotated, Union, UnionType, dict, tuple):
        for argument in get_args(annotation):
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
