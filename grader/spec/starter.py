"""What students start from: the handout, the spec's starter folder, and its public worlds as data."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.runs.truth import Truth
from grader.spec.loading import Spec
from grader.worlds.grid import GridWorld
from grader.worlds.reward_matrices import RewardMatrices
from reference.mdp import World

HANDOUT = "handout.md"

FOR_STUDENTS = Path(__file__).parent / "for_students"
_MAT_HEADER_TEXT = 116
_WORLD_READERS = {"python": "worlds.py", "matlab": "World.m"}


def starter_files(spec: Spec, truth: Truth) -> dict[str, bytes]:
    files = {HANDOUT: spec.files[HANDOUT]} if HANDOUT in spec.files else {}
    worlds: list[dict[str, Any]] = []
    with spec.pointing_at_mistakes():
        for name, declared in spec.definition.worlds.items():
            public = truth.instances_of_world(name, hidden=False)[0]
            if isinstance(declared, RewardMatrices):
                files["task1.mat"] = _mat_file(reward=declared.task1(truth).matrix)
                files["qeval.mat"] = _mat_file(qevalreward=public.matrix)
                continue
            worlds.append(_as_data(name, {}, public.world))
            if isinstance(declared, GridWorld) and declared.variations:
                worlds += [_as_data(name, columns, world) for columns, world in declared.varied()]
    if worlds:
        files["worlds.json"] = json.dumps(worlds, separators=(",", ":")).encode()
        files |= dict(_readers(spec))
    return files | spec.files_under("starter")


def _readers(spec: Spec) -> Iterator[tuple[str, bytes]]:
    for language in spec.definition.languages:
        yield _WORLD_READERS[language], (FOR_STUDENTS / _WORLD_READERS[language]).read_bytes()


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


def _mat_file(**variables: Any) -> bytes:
    from scipy.io import savemat

    buffer = io.BytesIO()
    savemat(buffer, variables)
    # The header's text has the time in it, and the same spec must give the same files.
    return b"MATLAB 5.0 MAT-file".ljust(_MAT_HEADER_TEXT) + buffer.getvalue()[_MAT_HEADER_TEXT:]
