from tests.checks.conftest import grader_for

__all__ = ["grader_for"]
