"""An item that a TA marks."""

from typing import Literal

from pydantic import Field

from grader.checks.support.base import Check
from grader.checks.support.verdict import Verdict, review
from grader.declaration import Words
from grader.runs.case import Case


class RubricCheck(Check):
    kind: Literal["rubric"]
    criteria: str = Field("", description="What earns the points. Students read it too.")
    withdraws: Words = Field((), description="The checks that lose their points if the TA fails this item.")

    def withdrawn(self) -> tuple[str, ...]:
        return self.withdraws

    def judge(self, case: Case) -> Verdict:
        return review(f"A TA will mark this. {self.criteria}".strip())
