"""The files of a new spec: one that verifies at once, for the instructor to change."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import jinja2

from grader.checks.learners.rule_wording import RULE_NAMES, TARGETS
from reference.replay import RuleName

_TEMPLATES = Path(__file__).parent / "templates"
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Mistake:
    """A wrong sample, as one edit of the right one."""

    name: str
    fails: str
    right: str
    wrong: str
    is_named: bool = True  # whether the check calls it by this name


@dataclass(frozen=True)
class Algorithm:
    title: str
    run: str  # the kind, which picks the templates
    function: str
    parameters: str
    mistakes: tuple[Mistake, ...]
    target: str = ""


def _learner(rule: RuleName) -> Algorithm:
    parameters = "env, episodes, alpha, gamma, epsilon, initial_q" + ", n" * (rule == "n_step_sarsa")
    mistakes = (
        Mistake("no-discount", "rule", "gamma * ", ""),
        Mistake("epsilon-ignored", "exploration", "< epsilon", "< 0.1"),
    )
    title = RULE_NAMES[rule][0].upper() + RULE_NAMES[rule][1:]
    return Algorithm(title, "learner", rule.removeprefix("every_visit_"), parameters, mistakes, TARGETS[rule])


def _planner(function: str, parameters: str, mistake: Mistake) -> Algorithm:
    return Algorithm(function.replace("_", " ").capitalize(), "planner", function, parameters, (mistake,))


ALGORITHMS = {
    **{rule: _learner(rule) for rule in get_args(RuleName)},
    "value_iteration": _planner("value_iteration", "P, R, gamma", Mistake("min-for-max", "values", "q.max", "q.min")),
    "policy_iteration": _planner(
        "policy_iteration", "P, R, gamma", Mistake("never-improves", "values", "not better.any()", "True", False)
    ),
    "policy_evaluation": _planner(
        "policy_evaluation", "P, R, policy, gamma", Mistake("max-for-policy", "values", "(policy * q).sum", "q.max")
    ),
    "custom": Algorithm(
        "TD(0) prediction",
        "custom",
        "td_prediction",
        "env, episodes, alpha, gamma",
        (Mistake("no-discount", "updates", "gamma * ", "", False),),
    ),
}
# The files that each world needs beside spec.yaml.
WORLDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("grid", "random_grids", "frozen_lake", "taxi", "cliff_walking"), ()),
    "matrices": ("transitions.csv",),
    "custom": ("generator.py",),
}


def name_for(folder: Path) -> str:
    name = re.sub(r"[^a-z0-9_]+", "-", folder.resolve().name.lower())
    return name.strip("-_")[:_LONGEST_NAME] or "assignment"


def new_spec_files(name: str, algorithm_name: str, world: str) -> dict[str, bytes]:
    algorithm = ALGORITHMS[algorithm_name]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def rendered(template: str) -> str:
        facts = {"name": name, "algorithm": algorithm_name, "world": world, **vars(algorithm)}
        return environment.get_template(f"{template}.jinja").render(facts)

    own = ("spec.yaml", "handout.md", *WORLDS[world], *["checks.py"] * (algorithm.run == "custom"))
    files = {path: rendered(path) for path in (*own, "starter/solution.py", "starter/run.py", "samples/expected.yaml")}
    files["samples/right/plain/solution.py"] = solution = rendered(f"samples/{algorithm.run}.py")
    for mistake in algorithm.mistakes:
        files[f"samples/wrong/{mistake.name}/solution.py"] = solution.replace(mistake.right, mistake.wrong)
    return {path: text.encode() for path, text in files.items()}
