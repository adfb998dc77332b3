"""Rewrites MATLAB's tokens into what Octave runs the same way. Every token stays on its line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from grader.runtimes.octave import names
from grader.runtimes.octave.arguments import expand_argument_blocks
from grader.runtimes.octave.lean import make_lean_draw
from grader.runtimes.octave.outline import Outline
from grader.runtimes.octave.tokens import Kind, Token, ends_value, quote, split_arguments, unquote

_COMMAND_WORD = re.compile(r"""(?:'(?:[^']|'')*+'|"[^"]*+"|\S)++""")
_QUOTED_PART = re.compile(r"""'(?:[^']|'')*+'|"[^"]*+\"""")
_OCTAVE_KEYWORDS = frozenset({"do", "until"})
_LITERALS = (Kind.CHARS, Kind.STRING)
_TEXT_MAKERS = frozenset({"string", "strings"})


@dataclass(frozen=True)
class Context:
    """What the rewriting of one file must know of the others."""

    functions: frozenset[str]  # the names of the student's files
    script_variables: frozenset[str]  # scripts share one workspace
    uses_strings: bool
    maps: frozenset[str]  # variables that are set to a containers.Map
    moved: Mapping[str, str]  # the new names of files whose own names Octave needs
    lean: bool
    has_environment: bool


def makes_strings(outline: Outline, functions: frozenset[str]) -> bool:
    """Whether a string object can arise in this file."""
    own = functions | {function.name for function in outline.all_functions}
    return bool(outline.words & _TEXT_MAKERS) or any(
        outline.tokens[index].kind is Kind.STRING and _is_object(outline, index, own, scope)
        for statement, scope in zip(outline.statements, outline.scopes, strict=True)
        for index in statement
    )


def _is_object(outline: Outline, index: int, own: frozenset[str], variables: set[str]) -> bool:
    """False where a "literal" acts just as 'characters' would, which Octave handles far better."""
    tokens = outline.tokens
    inside, before, after = tokens[index].inside, tokens[index - 1], tokens[index + 1]
    if outline.is_octave or before.text == "case" or (inside > 0 and tokens[inside - 1].text == "case"):
        return False
    if inside < 1 or tokens[inside].text != "(":
        return True
    if before.text not in ("(", ",", "=") or after.text not in (",", ")"):
        return True
    callee = tokens[inside - 1]
    if callee.text == "struct":
        return any(part.start == index for part in split_arguments(tokens, inside)[1::2])
    if callee.kind is not Kind.NAME:
        return callee.text != "."
    return callee.text not in variables and (callee.text in own or callee.text in names.SEE_STRING)


def _without_comments(space: str) -> str:
    """Octave reads some comments that MATLAB does not, such as `%{` after code."""
    return " ...\n" * space.count("\n") + " " * (space[-1:] not in ("", "\n"))


def _with_look_alikes(tokens: list[Token], index: int) -> str:
    """A literal that goes straight to the screen keeps its symbols."""
    token = tokens[index]
    is_shown = token.inside > 0 and tokens[token.inside - 1].text in names.ONLY_SHOW
    return token.text if is_shown else token.text.translate(names.LOOK_ALIKES)


class Rewriter:
    """`out` has the new text of each token. `renamed` gives local functions their global names."""

    def __init__(self, outline: Outline, context: Context, renamed: Mapping[str, str]) -> None:
        self.outline, self.tokens, self.context = outline, outline.tokens, context
        self.renamed = {**context.moved, **renamed}
        self.own = context.functions | {function.name for function in outline.all_functions}
        self.out = [token.text for token in self.tokens]
        for statement, variables in zip(outline.statements, outline.scopes, strict=True):
            self._statement(statement, variables)
            self._excuse_gaps(statement, variables)
        for index in outline.bare_tries:
            self.out[index] = "catch bm_error, bm_caught(bm_error); end"
        for function in outline.all_functions:
            expand_argument_blocks(self.tokens, function, self.out)

    def text(self, keep: list[bool] | None = None) -> str:
        """The new source; tokens that are not to be kept leave only their line breaks."""
        return "".join(
            _without_comments(token.space) + text
            if keep is None or keep[index]
            else "\n" * (token.space.count("\n") + (token.text == "\n"))
            for index, (token, text) in enumerate(zip(self.tokens, self.out, strict=True))
        )

    def _statement(self, statement: range, variables: set[str]) -> None:
        tokens, out = self.tokens, self.out
        first, last = statement.start, statement.stop - 1
        # Backwards, so that a call finds its arguments already rewritten.
        for index in reversed(statement):
            token = tokens[index]
            if token.kind is Kind.NAME:
                self._name(index, variables)
            elif token.kind is Kind.CHARS:
                out[index] = _with_look_alikes(tokens, index)
            elif token.kind is Kind.STRING and not self.outline.is_octave:
                text = quote(unquote(_with_look_alikes(tokens, index)))
                out[index] = f"string({text})" if _is_object(self.outline, index, self.own, variables) else text
            elif token.kind is Kind.WORDS:
                words = (_QUOTED_PART.sub(lambda m: unquote(m[0]), w) for w in _COMMAND_WORD.findall(token.text))
                out[index] = f"({', '.join(map(quote, words))})"
            elif token.kind is Kind.FIELD and token.text == "reset" and self.context.has_environment:
                # `env` is a struct of handles, the cheapest thing to call, and a handle needs its brackets.
                is_env = "env" in tokens[index - 2].text.lower() or "reset" not in self.outline.assigned_fields
                if is_env and tokens[index + 1].text not in ("(", "=") and tokens[index - 3].text != "@":
                    out[index] += "()"
            elif token.text == "(" and self.context.uses_strings and self._takes_key(index):
                self._make_plain(index)
            elif token.text == "@" and token.space and self._in_list(index) and ends_value(tokens[index - 1]):
                out[index] = "@" if tokens[tokens[index - 1].partner - 1].text == "@" else ", @"  # {@(k) 1/k @(k) 2}
            elif token.text in ("+", "-") and first + 1 < index < last and tokens[index - 1].text == token.text:
                out[index] = token.text if token.space else f" {token.text}"  # a--1 is no decrement

        word = tokens[first].text
        if word == "catch":
            if len(statement) == 2 and tokens[last].kind is Kind.NAME:
                out[last] += f", bm_caught({out[last]});"
            else:
                out[first] = "catch bm_error, bm_caught(bm_error);"
        elif word == "switch" and self.context.uses_strings and last > first and not self._has_number_case(last):
            out[first] += " bm_plain("
            out[last] += "){1}"
        elif word == "for" and self.context.uses_strings and self._may_loop_over_strings(statement):
            out[first + 1], out[first + 2] = "bm_column", "= bm_columns("
            out[last] += f"), {tokens[first + 1].text} = bm_column{{1}};"
        elif word == "for" and tokens[last].text == "intmax":
            out[last] = "2147483647"  # Octave would hold the whole range of integers in memory
        elif word == "import" and tokens[last].kind is Kind.WORDS:
            out[first], out[last] = "bm_unsupported", "('import')"
        elif (equals := self.outline.assignments.get(first)) and tokens[first + 1].text == "(":
            maker = tokens[equals + 1].text
            is_element = tokens[first + 1].partner == equals - 1
            if is_element and maker in names.MAKE_HANDLES and maker not in variables and maker not in self.own:
                # MATLAB lets `h = zeros(1, 4); h(1) = plot(...)` pass.
                is_handles = f"exist('{word}', 'var') && isobject({word})"
                out[first] = f"if ~({is_handles}), {word} = bm_handle([]); end; {word}"

    def _excuse_gaps(self, statement: range, variables: set[str]) -> None:
        tokens, first, last = self.tokens, statement.start, statement.stop - 1
        name = tokens[first].text
        is_one_call = tokens[first + 1].text == "(" and tokens[first + 1].partner == last
        is_shown = is_one_call and name in names.ONLY_SHOW and not self._is_variable(name, variables)
        if is_shown and all(tokens[i].text not in self.own for i in statement):
            self.out[first] = f"try, {self.out[first]}"
            self.out[last] += "; catch bm_error, bm_excuse(bm_error); end"

    def _is_variable(self, name: str, variables: set[str]) -> bool:
        return name in variables or (variables is self.outline.variables and name in self.context.script_variables)

    def _takes_key(self, bracket: int) -> bool:
        """Whether this opens `s.(name)`, `containers.Map(keys, values)` or `map(key)`."""
        before = self.tokens[bracket - 1].text
        return self.tokens[bracket].partner > bracket + 1 and (before in (".", "Map") or before in self.context.maps)

    def _make_plain(self, bracket: int, convert: str = "bm_plain") -> None:
        is_field = self.tokens[bracket - 1].text == "."
        self.out[bracket] = f"({convert}{self.out[bracket]}"
        self.out[self.tokens[bracket].partner] += "{1})" if is_field else "{:})"

    def _has_number_case(self, last: int) -> bool:
        following = (self.tokens[i] for i in range(last + 1, len(self.tokens)))
        label = next((t for t in following if t.kind not in (Kind.STOP, Kind.KEYWORD, Kind.OPEN)), None)
        return label is not None and label.kind is Kind.NUMBER

    def _may_loop_over_strings(self, statement: range) -> bool:
        outer = [self.tokens[i].text for i in statement if self.tokens[i].inside < 0]
        return outer[2:3] == ["="] and outer.count("=") == 1 and ":" not in outer

    def _name(self, index: int, variables: set[str]) -> None:
        tokens, out = self.tokens, self.out
        token, after = tokens[index], tokens[index + 1]
        name = token.text
        if after.text == "=" and self._is_named_argument(index):
            out[index], out[index + 1] = quote(name), ","
            return
        is_call = after.text == "(" and after.partner > 0 and not (self._in_list(index) and after.space)
        if name in self.renamed and name not in variables:
            out[index] = self.renamed[name]
        elif name in self.own:
            return
        elif after.kind is Kind.WORDS and name in names.GRAPHICS and self._is_variable(name, variables):
            out[index] = f"(@{name})"  # `grid on`, where `grid` is an array too
        elif is_call and name in names.REDUCTIONS and self._has_new_options(index, name in variables):
            self._reduce(index, name in variables)
        elif name in variables:
            if name in _OCTAVE_KEYWORDS:
                out[index] = f"bm_{name}"
        elif not self._is_variable(name, variables):
            if name in names.CORRECTED or (self.context.lean and name in names.LEAN):
                out[index] = f"bm_{name}"
            if is_call:
                self._call(index)
                if self.context.lean:
                    make_lean_draw(tokens, index, out, lambda n: n in self.own or self._is_variable(n, variables))
            elif name in names.CONSTANTS and self.context.lean and self._is_operand(index):
                out[index] = names.CONSTANTS[name]
        elif is_call and name in names.TAKE_TEXT:
            self._call(index)

    def _in_list(self, index: int) -> bool:
        inside = self.tokens[index].inside
        return inside >= 0 and self.tokens[inside].text != "("

    def _is_operand(self, index: int) -> bool:
        before, after = self.tokens[index - 1], self.tokens[index + 1]
        return not (self.outline.is_class or before.text == "@" or after.text == "(" or after.kind is Kind.WORDS)

    def _is_named_argument(self, index: int) -> bool:
        tokens, bracket = self.tokens, self.tokens[index].inside
        return (
            bracket > 0
            and tokens[bracket].text == "("
            and tokens[bracket - 1].kind in (Kind.NAME, Kind.FIELD)
            and tokens[index - 1].text in ("(", ",")
            and not (self.outline.is_class or self.outline.is_octave)
        )

    def _has_new_options(self, index: int, is_variable: bool) -> bool:
        tokens = self.tokens
        arguments = [part for part in split_arguments(tokens, index + 1) if part]
        for part in arguments[1:]:
            first = tokens[part.start]
            if len(part) == 1 and first.kind in _LITERALS and unquote(first.text).lower() in names.REDUCTION_OPTIONS:
                return True
        position = names.REDUCTIONS[tokens[index].text]
        if is_variable or len(arguments) <= position:
            return False
        dimensions = arguments[position]
        is_list = tokens[dimensions.start].text == "[" and len(dimensions) > 3
        return is_list or (len(dimensions) == 3 and tokens[dimensions[1]].text == ":")

    def _reduce(self, index: int, is_variable: bool) -> None:
        tokens, out = self.tokens, self.out
        name, close = tokens[index].text, tokens[index + 1].partner
        data = split_arguments(tokens, index + 1)[0]
        options = "".join(token.text for token in tokens[data.stop : close]).replace('"', "'")
        is_whole = options == (",[],'all'" if name in ("max", "min") else ",'all'")
        # `[m, i] = max(x(:))` gives the linear index, as 'all' does.
        if is_whole and name in ("max", "min", "sum", "any", "all") and not is_variable:
            out[index + 1] = "(("
            out[data.stop : close] = [")(:)", *[""] * (close - data.stop - 1)]
        else:
            out[index], out[index + 1] = "bm_reduce", f"('{name}', "

    def _call(self, index: int) -> None:
        tokens, out = self.tokens, self.out
        name, bracket = tokens[index].text, index + 1
        close, arguments = tokens[bracket].partner, split_arguments(tokens, bracket)
        if not arguments:
            return
        if name == "round" and len(arguments) > 1:
            out[index] = "bm_round"
        elif name in ("rand", "randn") and tokens[bracket + 1].kind in _LITERALS and len(arguments) <= 2:
            out[index] = "bm_legacy_seed"
        elif name == "exist" and tokens[close - 1].text[1:-1] in ("file", "dir"):
            out[index] = "bm_exist"
        elif name == "table" and all(len(part) == 1 and tokens[part.start].kind is Kind.NAME for part in arguments):
            out[close] = f", 'VariableNames', {{{', '.join(quote(tokens[part.start].text) for part in arguments)}}})"
        elif name == "reset":
            out[index] = "bm_reset_object"
        elif name in names.TAKE_PATH:
            out[bracket] += "bm_path("
            out[arguments[0].stop] = ")" + out[arguments[0].stop]
        if self.context.uses_strings and name in names.KEEP_STRING:
            out[index], out[bracket] = "bm_keep_string", f"(@{name}, "
        elif self.context.uses_strings and name in names.TAKE_TEXT:
            self._make_plain(bracket, "bm_spread" if name == "fprintf" else "bm_plain")
