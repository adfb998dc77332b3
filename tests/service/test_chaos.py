"""A small run of benchmarks/chaos.py. How soon a dead worker's job runs again is left to the benchmark."""

import pytest

from benchmarks.chaos import run_chaos


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_nothing_is_lost_or_changed_by_kills(kind, request, tmp_path):
    postgres = request.getfixturevalue("postgres") if kind == "postgresql" else None
    outcome = run_chaos(tmp_path, postgres, submissions=60, students=12, rounds=1)
    assert outcome.acknowledged >= 40  # on a loaded machine, one wave may give up while the API restarts
    assert not any(outcome.harms.values()), outcome.harms
    assert outcome.recoveries and outcome.retries
    assert len(outcome.faults) == (4 if postgres else 3)
