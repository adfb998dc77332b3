"""An item that a TA marks."""

from collections.abc import Collection, Iterable
from typing import Literal

from pydantic import Field

from grader.checks.support.base import Check
from grader.checks.support.verdict import Verdict, review
from grader.declaration import FieldError, Words
from grader.report.pictures import Exhibit, Picture
from grader.runs.case import Case


class RubricCheck(Check):
    kind: Literal["rubric"]
    criteria: str = Field("", description="What earns the points. Students read it too.")
    withdraws: Words = Field((), description="The checks that lose their points if the TA fails this item.")
    figures: Words = Field((), description="Parts of the titles of the reference's figures to show the TA beside it.")

    def withdrawn(self) -> tuple[str, ...]:
        return self.withdraws

    def figures_in(self, exhibits: Iterable[Exhibit]) -> list[tuple[Exhibit, Picture]]:
        """An exhibit's own title stands for all its pictures."""
        pictures = [(exhibit, picture) for exhibit in exhibits for picture in exhibit.pictures]
        return [pair for pair in pictures if any(_is_named(part, *pair) for part in self.figures)]

    def require_figures(self, exhibits: Collection[Exhibit]) -> None:
        for part in self.figures:
            if not any(_is_named(part, exhibit, picture) for exhibit in exhibits for picture in exhibit.pictures):
                titles = dict.fromkeys(picture.title for exhibit in exhibits for picture in exhibit.pictures)
                known = "; ".join(titles) or "none"
                raise FieldError(f"No figure of the reference has {part!r} in its title. It has: {known}.", "figures")

    def judge(self, case: Case) -> Verdict:
        return review(f"A TA will mark this. {self.criteria}".strip())


def _is_named(part: str, exhibit: Exhibit, picture: Picture) -> bool:
    return part.casefold() in picture.title.casefold() or part.casefold() == exhibit.title.casefold()
