"""Source text as tokens.

Pygments says what each word is, and is given one short word at a time: on whole files its patterns backtrack
on hostile text, and read a line differently when its layout changes. The scanners here take linear time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers.matlab import OctaveLexer
from pygments.lexers.python import PythonLexer
from pygments.token import Keyword, Name, Operator

from grader.intake.submission import Submission
from grader.runtimes.python.sources import cells, is_notebook

LONGEST_KNOWN_WORD = 32

_CODE = r"""
  | (?P<number> (?:\d++(?:\.(?![*/^.])\d*+)? | \.\d++) (?:[eE][-+]\d)? \w*+ )
  | (?P<word> \w++ )
  | (?P<symbol> \S )
"""
_PYTHON = r"""
    (?P<comment> \#[^\n]*+ )
  | (?P<string> [rRbBfFuU]{0,2}+ (?:
        (?P<fence> "{3} | '{3} ) (?: \\[\s\S] | (?!(?P=fence))[\s\S] )*+ (?P=fence)?
      | " (?: \\[\s\S] | [^"\n] )*+ "?
      | ' (?: \\[\s\S] | [^'\n] )*+ '? ))
"""
_MATLAB = r"""
    (?P<comment> ^[ \t]*+ [%\#]\{ [ \t]*+ $ (?: \n (?![ \t]*+ [%\#]\} [ \t]*+ $) [^\n]*+ )*+
      | (?: [%\#] | \.{3} ) [^\n]*+ )
  | (?P<string> " [^"\n]*+ "?
      | (?<![\w)\]}.']) ' (?: '' | [^'\n] )*+ '? )  # after a value, a quote transposes it
"""


@dataclass(frozen=True, eq=False)
class Language:
    scanner: re.Pattern[str]
    lexer: Lexer


PYTHON = Language(re.compile(_PYTHON + _CODE, re.VERBOSE), PythonLexer())
MATLAB = Language(re.compile(_MATLAB + _CODE, re.VERBOSE | re.MULTILINE), OctaveLexer())


def language_of(path: str) -> Language | None:
    return {".py": PYTHON, ".ipynb": PYTHON, ".m": MATLAB}.get(PurePosixPath(path).suffix.lower())


def source_text(submission: Submission, path: str) -> str:
    """A file's text or, for a notebook, its code cells, each under a comment with its number."""
    if not is_notebook(path):
        return submission.text(path)
    numbered = enumerate(cells(submission, path), 1)
    return "\n".join(f"# Cell {number}\n{cell.rstrip()}\n" for number, cell in numbered if cell.strip())


def tokens(text: str, language: Language) -> Iterator[tuple[str, str, int]]:
    """Each token's kind, text and offset: a comment, string, number, symbol, keyword, builtin or name."""
    for match in language.scanner.finditer(text):
        kind, value = str(match.lastgroup), match[0]
        if kind == "word":
            kind = _word_kind(value, language) if len(value) <= LONGEST_KNOWN_WORD else "name"
        yield kind, value, match.start()


@lru_cache(maxsize=1 << 16)
def _word_kind(word: str, language: Language) -> str:
    # Away from the start of a line, Python's soft keywords read as the names that they usually are.
    _, (_, kind, value), *_ = language.lexer.get_tokens_unprocessed(f"({word} ")
    if value != word:
        return "name"
    if kind in Keyword or kind in Operator.Word:
        return "keyword"
    return "builtin" if kind in Name.Builtin and kind not in Name.Builtin.Pseudo else "name"
