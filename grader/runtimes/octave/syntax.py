"""Tells a file that MATLAB would refuse too from one that only Octave cannot parse."""

from itertools import pairwise

from grader.runtimes.octave.outline import Outline
from grader.runtimes.octave.tokens import Kind, Token, ends_value

_PAIRS = {"(": ")", "[": "]", "{": "}"}
_MAY_LEAD = frozenset({"+", "-", "~", "!", "@", ":", "?"})
_MAY_TRAIL = frozenset({":", "~"})
_OPERANDS = frozenset({Kind.NAME, Kind.NUMBER, Kind.CHARS, Kind.STRING})
_ENDS = frozenset({Kind.STOP, Kind.SEPARATOR, Kind.CLOSE})
_NEED_EXPRESSION = frozenset({"if", "elseif", "while", "for", "switch", "case", "function"})


def has_syntax_error(outline: Outline) -> bool:
    """True only when that is certain."""
    tokens = outline.tokens
    if not outline.balanced or any(_is_misplaced(tokens, token) for token in tokens):
        return True
    if outline.is_class:
        return False
    declarations = {s for f in outline.all_functions for block in f.argument_blocks for s in block}
    return any(_is_malformed(tokens, s) for s in outline.statements if s not in declarations)


def _is_misplaced(tokens: list[Token], token: Token) -> bool:
    if token.kind is Kind.OPEN:
        return token.partner < 0 or tokens[token.partner].text != _PAIRS[token.text]
    return token.kind is Kind.STRAY or (token.kind is Kind.CLOSE and token.partner < 0)


def _is_malformed(tokens: list[Token], statement: range) -> bool:
    first = tokens[statement.start]
    if first.kind is Kind.OPERATOR and first.text not in _MAY_LEAD:
        return True
    if first.text in _NEED_EXPRESSION and len(statement) == 1:
        return True
    if first.text == "for" and all(tokens[i].text != "=" for i in statement):
        return True
    for left, right in pairwise(tokens[statement.start : statement.stop + 1]):
        needs_left = right.kind is Kind.OPERATOR and right.text not in _MAY_LEAD
        if left.kind is Kind.OPERATOR:
            if left.text not in _MAY_TRAIL and (right.kind in _ENDS or needs_left):
                return True
        elif left.kind in (Kind.OPEN, Kind.SEPARATOR):
            if needs_left or (left.text in ("(", ",") and right.text == "," and tokens[right.inside].text == "("):
                return True
        elif left.kind is Kind.NUMBER and right.text == "=" and right.inside < 0:
            return True
        elif ends_value(left) and right.kind in _OPERANDS:
            # Two values side by side are right in a list, after `@(x)`, and in `if x y = 1; end`.
            in_list = right.inside >= 0 and tokens[right.inside].text != "("
            after_lambda = left.partner > 0 and tokens[left.partner - 1].text == "@"
            if not (in_list or after_lambda or (first.kind is Kind.KEYWORD and right.inside < 0)):
                return True
    return False
