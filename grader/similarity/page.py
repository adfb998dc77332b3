"""Highlighted code, and alike pairs side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from markupsafe import Markup, escape

from grader.intake.submission import Submission
from grader.report.html import environment
from grader.report.text import plain
from grader.similarity.fingerprints import MOST_CHARACTERS
from grader.similarity.model import Pair
from grader.similarity.tokens import language_of, source_text, tokens

CONTEXT_LINES = 2
MOST_PASSAGES = 60  # shown of one pair

_COLOURED = ("comment", "string", "number", "keyword", "builtin")


@dataclass(frozen=True)
class Excerpt:
    path: str
    first: int  # the matching lines
    last: int
    lines: tuple[tuple[int, Markup], ...]  # numbered, with some context either side


def highlighted(path: str, text: str) -> list[Markup]:
    """Safe HTML for each line, coloured by `code.css`. For a notebook, pass its `source_text`."""
    text = text.replace("\r\n", "\n").removesuffix("\n")
    language = language_of(path)
    parts: list[str] = []
    done = 0
    for kind, value, offset in tokens(text[:MOST_CHARACTERS], language) if language else ():
        if kind in _COLOURED:
            spans = (f'<span class="code-{kind}">{line}</span>' for line in _escaped(value).split("\n"))
            parts += [_escaped(text[done:offset]), "\n".join(spans)]
            done = offset + len(value)
    return [Markup(line) for line in "".join([*parts, _escaped(text[done:])]).split("\n")]


def passages(pair: Pair, submissions: Mapping[str, Submission]) -> list[tuple[Excerpt, Excerpt]]:
    """What the macro `pair_view(pair, passages)` of `pair_macros.html` shows."""

    @cache
    def lines_of(name: str, path: str) -> list[Markup]:
        return highlighted(path, source_text(submissions[name], path)[:MOST_CHARACTERS])

    def excerpt(name: str, path: str, first: int, last: int) -> Excerpt:
        start = max(first - CONTEXT_LINES, 1)
        shown = lines_of(name, path)[start - 1 : last + CONTEXT_LINES]
        return Excerpt(path, first, last, tuple(enumerate(shown, start)))

    longest = sorted(pair.matches, key=lambda match: match.left_lines[0] - match.left_lines[1])
    return [
        (excerpt(pair.left, m.left_path, *m.left_lines), excerpt(pair.right, m.right_path, *m.right_lines))
        for m in longest[:MOST_PASSAGES]
    ]


def pairs_page(pairs: Sequence[Pair], submissions: Mapping[str, Submission]) -> str:
    template = environment("grader.similarity").get_template("pairs_page.html")
    return template.render(
        shown=[(pair, passages(pair, submissions)) for pair in pairs],
        compared=len(submissions),
        most_characters=MOST_CHARACTERS,
    )


def _escaped(text: str) -> str:
    return str(escape(plain(text)))
