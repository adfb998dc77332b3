"""Wrong settings are refused with their cause, and without the password."""

from pathlib import Path

import pytest

from grader.errors import BellmarkError
from grader.service.settings import Settings


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("BELLMARK_BROKER_URL", "amqp://:hunter2@localhost"),
        ("BELLMARK_BROKER_URL", "redis://:hunter2/x@localhost"),
        ("BELLMARK_BROKER_URL", "redis://:hunter2@localhost:port"),
        ("BELLMARK_DATABASE_URL", "mysql://bellmark:hunter2@localhost/bellmark"),
        ("BELLMARK_DATABASE_URL", "postgresql://bellmark:hunter2@localhost:port/bellmark"),
        ("BELLMARK_DATABASE_URL", "hunter2"),
        ("BELLMARK_DATABASE_URL", "sqlite://"),
    ],
)
def test_a_wrong_address_is_named(variable, value, monkeypatch):
    """Only the text is checked here: nothing is contacted."""
    monkeypatch.setenv(variable, value)
    with pytest.raises(BellmarkError, match=variable) as refusal:
        Settings.from_environment(Path("data")).open_database()
    assert "hunter2" not in str(refusal.value)
