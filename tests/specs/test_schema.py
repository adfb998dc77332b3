"""The JSON Schema, and the reference page that must cover it."""

import json
import re
from itertools import product
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from grader.cli import main
from grader.spec.scaffold import WORLDS, new_spec_files

ROOT = Path(__file__).parents[2]
SPECS = sorted([*ROOT.glob("specs/*/spec.yaml"), *ROOT.glob("examples/*/spec.yaml")])


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(CliRunner().invoke(main, ["spec", "schema"]).stdout)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize("path", SPECS, ids=lambda path: path.parent.name)
def test_it_accepts_every_spec_of_ours(validator, path):
    validator.validate(yaml.safe_load(path.read_text()))


def test_it_accepts_the_templates(validator):
    for algorithm, world in product(("n_step_sarsa", "policy_iteration", "custom"), WORLDS):
        validator.validate(yaml.safe_load(new_spec_files("new", algorithm, world)["spec.yaml"]))


@pytest.mark.parametrize(
    ("old", "new"),
    [("alpha:", "alfa:"), ("alpha: 0.2", "alpha: 2"), ("kind: grid", "kind: gird"), ("{reward: 10}", "10")],
)
def test_it_refuses_a_mistake(validator, old, new):
    text = new_spec_files("new", "sarsa", "grid")["spec.yaml"].decode()
    assert not validator.is_valid(yaml.safe_load(text.replace(old, new)))


def test_the_reference_names_every_field_and_kind(validator):
    pages = "".join(path.read_text() for name in ("specs.md", "dqn.md") for path in ROOT.glob(f"docs/{name}"))
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", pages))))
    fields = [
        part["properties"] for part in (validator.schema, *validator.schema["$defs"].values()) if "properties" in part
    ]
    words = {word for each in fields for word in (*each, each.get("kind", {}).get("const", "kind"))}
    assert words - named == set(), "Add these to docs/specs.md."
