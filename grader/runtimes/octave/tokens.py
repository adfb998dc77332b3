"""MATLAB source as tokens, in one pass. Any text is accepted: Octave's parser has the last word."""

import re
from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    NAME = auto()
    FIELD = auto()  # a name after a dot
    KEYWORD = auto()
    NUMBER = auto()
    CHARS = auto()  # 'text'
    STRING = auto()  # "text"
    WORDS = auto()  # all that follows the name in command syntax, such as `hold on`
    OPERATOR = auto()
    TRANSPOSE = auto()
    OPEN = auto()
    CLOSE = auto()
    SEPARATOR = auto()  # a comma, semicolon or line break inside brackets
    STOP = auto()  # the same outside brackets, where it ends a statement
    STRAY = auto()


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    space: str  # the blanks, comments and continuations before it
    line: int
    inside: int  # the index of the bracket that encloses it, or -1
    partner: int = -1  # of a bracket, the index of the other one


OPENERS = frozenset({"if", "for", "parfor", "while", "switch", "try", "spmd", "classdef", "unwind_protect"})
CLOSERS = frozenset(
    {"end", "endif", "endfor", "endwhile", "endswitch", "endfunction", "end_try_catch", "end_unwind_protect"}
)
# A new statement may follow these on the same line with no comma.
_BARE = CLOSERS | {"else", "try", "otherwise", "unwind_protect", "unwind_protect_cleanup"}
_KEYWORDS = (
    OPENERS | _BARE | {"function", "elseif", "case", "catch", "global", "persistent", "break", "continue", "return"}
)
_VALUES = frozenset({Kind.NAME, Kind.FIELD, Kind.NUMBER, Kind.CHARS, Kind.STRING, Kind.CLOSE, Kind.TRANSPOSE})

_SPACE = re.compile(r"(?:[^\S\n]+|\.\.\.[^\n]*\n?(?:[ \t]*%[^\n]*\n)*|[%#][^\n]*)*+")
_BLOCK_MARK = re.compile(r"^[ \t]*[%#]([{}])[ \t]*$", re.MULTILINE)
_TOKEN = re.compile(
    r"""(?P<NAME>[A-Za-z_][A-Za-z0-9_]*)
    |(?P<NUMBER>0[xX][0-9a-fA-F]+\w*|0[bB][01]+\w*
        |(?:[0-9]+(?:\.(?![*/\\^']|\.\.)[0-9]*)?|\.[0-9]+)(?:[eEdD][-+]?[0-9]+)?[ijIJ]?)
    |(?P<TRANSPOSE>\.?')|(?P<OPEN>[(\[{])|(?P<CLOSE>[)\]}])|(?P<STOP>[,;\n])
    |(?P<OPERATOR>[=~!<>+\-*/]=|&&|\|\||\.[*/\\^]|[-+*/\\^<>=&|~!:@.?])
    |(?P<STRAY>.)""",
    re.VERBOSE,
)
_QUOTED = {"'": re.compile(r"'(?:[^'\n]|'')*+(')?"), '"': re.compile(r'"(?:[^"\n]|"")*+(")?')}
_NO_COMMAND = re.compile(r"[ \t]++(?:[=({,;%#\n]|\Z|\.\.\.|[-+*/]=|[-+*/\\^<>=&|~!:]++\s|\.[*/\\^]\s)")
_WORDS = re.compile(r"""(?:'[^'\n]*+'|"[^"\n]*+"|(?!\.\.\.)[^,;%\n])++""")


def ends_value(token: Token) -> bool:
    return token.kind in _VALUES


def _without_block_comments(source: str) -> str:
    kept, depth, start = [], 0, 0
    for mark in _BLOCK_MARK.finditer(source):
        if mark[1] == "{":
            if depth == 0:
                kept.append(source[start : mark.start()])
                start = mark.start()
            depth += 1
        elif depth:
            depth -= 1
            if depth == 0:
                kept.append("%\n" * source.count("\n", start, mark.end()) + "%")
                start = mark.end()
    return "".join(kept) + ("" if depth else source[start:])


def _is_transpose(tokens: list[Token], space: str, inside: int) -> bool:
    if not tokens or not ends_value(last := tokens[-1]):
        return False
    if last.kind is Kind.CLOSE and last.partner > 0 and tokens[last.partner - 1].text == "@":
        return False
    return not space or inside < 0 or tokens[inside].text == "("


def _starts_command(tokens: list[Token], source: str, position: int) -> bool:
    """Whether the name just read is followed by words, as in `load task1.mat`."""
    if len(tokens) > 1:
        before = tokens[-2]
        if before.kind is not Kind.STOP and not (before.kind is Kind.KEYWORD and before.text in _BARE):
            return False
    return source[position] in " \t" and not _NO_COMMAND.match(source, position)


def tokenise(source: str) -> list[Token]:
    """The tokens of `source`. The last one is always a line break."""
    source = _without_block_comments(source) + "\n\n"
    tokens: list[Token] = []
    position, line, inside = 0, 1, -1
    while True:
        blank = _SPACE.match(source, position)
        assert blank
        space, position = blank[0], blank.end()
        line += space.count("\n")
        found = _TOKEN.match(source, position)
        if not found:
            return tokens
        kind, text = Kind[found.lastgroup or ""], found[0]

        if text == "!" and (not tokens or tokens[-1].kind is Kind.STOP):
            position = source.index("\n", position)  # a command for the shell of the student's own machine
            continue
        if text == '"' or (text == "'" and not _is_transpose(tokens, space, inside)):
            quoted = _QUOTED[text].match(source, position)
            assert quoted
            kind = Kind.STRAY if not quoted[1] else Kind.CHARS if text == "'" else Kind.STRING
            text = quoted[0]
        elif kind is Kind.NAME:
            if tokens and tokens[-1].text == ".":
                kind = Kind.FIELD
            elif text in _KEYWORDS and (inside < 0 or text == "function"):
                kind, inside = Kind.KEYWORD, -1  # a bracket left open must not hide the functions below
        elif kind is Kind.STOP and inside >= 0:
            kind = Kind.SEPARATOR

        token = Token(kind, text, space, line, inside)
        if kind is Kind.OPEN:
            inside = len(tokens)
        elif kind is Kind.CLOSE and inside >= 0:
            token.partner, tokens[inside].partner = inside, len(tokens)
            inside = token.inside = tokens[inside].inside
        tokens.append(token)
        position += len(text)
        line += text == "\n"

        is_command = kind is Kind.NAME and inside < 0 and _starts_command(tokens, source, position)
        if is_command and (words := _WORDS.match(source, position)):
            tokens.append(Token(Kind.WORDS, words[0], "", line, -1))
            position = words.end()


def split_arguments(tokens: list[Token], bracket: int) -> list[range]:
    """The indices of each comma-separated part inside a bracket."""
    parts, start, index = [], bracket + 1, bracket + 1
    while index < tokens[bracket].partner:
        if tokens[index].text == ",":
            parts.append(range(start, index))
            start = index + 1
        index = max(index, tokens[index].partner) + 1
    return [*parts, range(start, index)] if index > start else parts


def erase(texts: list[str], indices: range) -> None:
    """Of the new text of each token. The blanks and line breaks between them stay."""
    for index in indices:
        texts[index] = ""


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def unquote(literal: str) -> str:
    return literal[1:-1].replace(literal[0] * 2, literal[0])
