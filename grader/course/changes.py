"""What differs between two versions of a spec, in words for its uploader."""

import json
from collections.abc import Iterator
from typing import Any

from grader.report.text import one_line, shortened
from grader.spec.bundled import SPEC_FILE
from grader.spec.loading import Spec

MOST_CHANGES = 50
LONGEST_VALUE = 60
_PARTS = {"checks": "check", "runs": "run", "worlds": "world"}


def changes_between(old: Spec, new: Spec) -> list[str]:
    found = list(_differences("", _fields(old), _fields(new)))
    for path in sorted((old.files.keys() | new.files.keys()) - {SPEC_FILE}):
        if old.files.get(path) != new.files.get(path):
            how = "added" if path not in old.files else "removed" if path not in new.files else "changed"
            found.append(f"file {path}: {how}")
    if not found and old.digest != new.digest:
        found = [f"{SPEC_FILE}: only its comments, layout or order changed"]
    if len(found) > MOST_CHANGES:
        found[MOST_CHANGES:] = [f"and {len(found) - MOST_CHANGES} more"]
    return list(map(one_line, found))


def _fields(spec: Spec) -> dict[str, Any]:
    fields = spec.definition.model_dump(mode="json")
    fields["checks"] = {check["id"]: check for check in fields["checks"]}
    for part, noun in _PARTS.items():
        fields |= {f"{noun} {name}": declared for name, declared in fields.pop(part).items()}
    return fields


def _differences(place: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for key in old | new:
        where = f"{place}, {key}" if place else key
        if key not in old or key not in new:
            yield f"{where}: {'added' if key in new else 'removed'}"
        elif isinstance(old[key], dict) and isinstance(new[key], dict):
            yield from _differences(where, old[key], new[key])
        elif old[key] != new[key]:
            before, after = _shown(old[key]), _shown(new[key])
            yield f"{where}: {before} to {after}" if before != after else f"{where}: changed"


def _shown(value: Any) -> str:
    text = f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return shortened(text, LONGEST_VALUE)
