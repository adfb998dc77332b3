"""What students start from: the handout, the spec's starter folder, and its public worlds as data."""

import json
from pathlib import Path
from typing import Any

from grader.runs.custom import CustomRun
from grader.runs.truth import Truth
from grader.runtimes.mat_files import mat_file
from grader.spec.loading import Spec
from grader.worlds.base import Instance
from grader.worlds.grid import GridWorld
from grader.worlds.reward_matrices import RewardMatrices
from reference.mdp import World

HANDOUT = "handout.md"

FOR_STUDENTS = Path(__file__).parent / "for_students"
_WORLD_READERS = {"python": "worlds.py", "matlab": "World.m"}


def starter_files(spec: Spec, truth: Truth) -> dict[str, bytes]:
    files = {HANDOUT: spec.files[HANDOUT]} if HANDOUT in spec.files else {}
    worlds: list[dict[str, Any]] = []
    with spec.pointing_at_mistakes():
        for name, declared in spec.definition.worlds.items():
            public = truth.instances_of_world(name, hidden=False)[0]
            if isinstance(declared, RewardMatrices):
                files["task1.mat"] = mat_file(reward=declared.task1(truth).matrix)
                files["qeval.mat"] = mat_file(qevalreward=public.matrix)
                continue
            extras = {"extras": _given_extras(spec, name, public)}
            worlds.append(_as_data(name, {}, public.world) | extras)
            if isinstance(declared, GridWorld) and declared.variations:
                worlds += [_as_data(name, columns, world) | extras for columns, world in declared.varied()]
    if worlds:
        files["worlds.json"] = json.dumps(worlds, separators=(",", ":")).encode()
        readers = (_WORLD_READERS[language] for language in spec.definition.languages)
        files |= {reader: (FOR_STUDENTS / reader).read_bytes() for reader in readers}
    return files | spec.files_under("starter")


def _given_extras(spec: Spec, world: str, public: Instance) -> dict[str, Any]:
    """Only those that a student's function is given. The others may be a custom check's answers."""
    runs = (run for run in spec.definition.runs.values() if isinstance(run, CustomRun) and world in run.world)
    return {name: public.extras[name].tolist() for run in runs for name in run.given if name in public.extras}


def _as_data(name: str, settings: dict[str, bool | float], world: World) -> dict[str, Any]:
    mdp, layout = world.mdp, world.layout
    tables = ("next_states", "probabilities", "rewards", "terminal", "start")
    return {
        "name": name,
        "settings": settings,
        "max_steps": world.max_steps or 0,
        "rows": layout.rows if layout else [],
        "cells": [cell or (-1, -1) for cell in layout.cells] if layout else [],
        "directions": layout.directions if layout else [],
        **{table: getattr(mdp, table).tolist() for table in tables},
    }
