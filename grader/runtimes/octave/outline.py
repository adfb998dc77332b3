"""What an M-file holds: its statements, its functions and their variables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from grader.runtimes.octave.tokens import CLOSERS, OPENERS, Kind, Token, tokenise

_CLASS_BLOCKS = frozenset({"properties", "methods", "events", "enumeration"})
_WORD = re.compile(r"[A-Za-z]\w*", re.ASCII)


@dataclass
class Function:
    name: str
    parameters: list[int]  # token indices, as are the next three
    header: range
    start: int
    stop: int  # of its `end`; with no `end`, of the token after it
    outputs: list[str]
    variables: set[str]  # shared with the functions nested in it
    has_nested: bool = False
    argument_blocks: list[list[range]] = field(default_factory=list)  # statements, `arguments` to `end`


class Outline:
    def __init__(self, source: str) -> None:
        self.tokens = tokenise(source)
        self.statements = list(_statements(self.tokens))
        first = self.tokens[self.statements[0].start].text if self.statements else ""
        self.is_class = first == "classdef"
        self.is_script = first not in ("function", "classdef")
        self.functions: list[Function] = []  # the outermost ones
        self.all_functions: list[Function] = []
        self.variables: set[str] = set()  # of the script
        self.assignments: dict[int, int] = {}  # from the index of a variable to that of its `=`
        self.scopes: list[set[str]] = []  # the variables in force at each statement
        self.bare_tries: list[int] = []  # the `end` of each `try` that has no `catch`
        self.functions_end = True
        self.balanced = self._read_blocks()
        if not self.balanced and self.functions:
            self.functions_end = False
            self.balanced = self._read_blocks()

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word outside comments. Quoted ones count, since `eval` and `feval` can call them."""
        return frozenset(_WORD.findall(" ".join(token.text for token in self.tokens)))

    @cached_property
    def assigned_fields(self) -> frozenset[str]:
        """Names that may be given to a struct's fields, as in `s.name = 1` or `struct('name', 1)`."""
        return frozenset(
            token.text.strip("'\"")
            for token, after in pairwise(self.tokens)
            if (token.kind is Kind.FIELD and after.text == "=") or token.kind in (Kind.CHARS, Kind.STRING)
        )

    @cached_property
    def is_octave(self) -> bool:
        """Written for Octave, where "text" is plain characters with backslash escapes."""
        return any(
            (token.kind is Kind.KEYWORD and token.text in CLOSERS and token.text != "end")
            or token.text in ("!=", "+=", "-=")
            or token.space.lstrip().startswith("#")
            for token in self.tokens
        )

    def _read_blocks(self) -> bool:
        """Finds the functions, and says whether every block has its `end`."""
        self.functions, self.all_functions, self.scopes, self.bare_tries = [], [], [], []
        self.variables = set()
        blocks: list[str] = []
        active: list[Function] = []
        balanced, after_header = True, False
        for statement in self.statements:
            word, top = self.tokens[statement.start].text, blocks[-1] if blocks else ""
            if top == "arguments":
                active[-1].argument_blocks[-1].append(statement)
                if word in CLOSERS:
                    blocks.pop()
            elif word == "arguments" and after_header and self.tokens[statement.start + 1].text != "=":
                blocks.append(word)
                active[-1].argument_blocks.append([statement])
            elif word == "function":
                if self.functions_end:
                    blocks.append(word)
                elif active:
                    active.pop().stop = statement.start
                active.append(self._add_function(statement, active))
                after_header = True
            else:
                after_header = False
                if word in OPENERS or (top == "classdef" and word in _CLASS_BLOCKS):
                    blocks.append(word)
                elif word == "catch" and top == "try":
                    blocks[-1] = word
                elif word in CLOSERS:
                    balanced &= bool(blocks)
                    del blocks[-1:]
                    if top == "function":
                        active.pop().stop = statement.start
                    elif top == "try":
                        self.bare_tries.append(statement.start)
                self._add_variables(statement, active[-1].variables if active else self.variables)
            self.scopes.append(active[-1].variables if active else self.variables)
        return balanced and not blocks

    def _add_function(self, header: range, active: list[Function]) -> Function:
        tokens = self.tokens
        equals = next((i for i in header if tokens[i].text == "=" and tokens[i].inside < 0), header.start)
        outputs = [tokens[i].text for i in range(header.start, equals) if tokens[i].kind is Kind.NAME]
        name = tokens[equals + 1].text
        bracket = equals + 2
        parameters = []
        if bracket in header and tokens[bracket].text == "(" and tokens[bracket].partner > 0:
            header = range(header.start, tokens[bracket].partner + 1)
            parameters = [
                i for i in range(bracket, header.stop) if tokens[i].kind is Kind.NAME or tokens[i].text == "~"
            ]
        variables = active[-1].variables if active else set()
        variables.update(outputs, (tokens[i].text for i in parameters))
        function = Function(name, parameters, header, header.start, len(tokens), outputs, variables)
        self.all_functions.append(function)
        if active:
            active[-1].has_nested = True
        else:
            self.functions.append(function)
        return function

    def _add_variables(self, statement: range, variables: set[str]) -> None:
        tokens, word = self.tokens, self.tokens[statement.start].text
        if word in ("global", "persistent") or (word == "catch" and len(statement) == 2):
            variables.update(tokens[i].text for i in statement if tokens[i].kind is Kind.NAME)
        for index in statement:
            token = tokens[index]
            if token.text == "=" and (token.inside < 0 or word in ("for", "parfor")):
                for target in self._targets(index, statement.start):
                    variables.add(tokens[target].text)
                    self.assignments[target] = index
            elif token.kind is Kind.NAME and token.inside > 0 and tokens[token.inside - 1].text == "@":
                variables.add(token.text)

    def _targets(self, equals: int, start: int) -> list[int]:
        tokens, index = self.tokens, equals - 1
        if index >= start and tokens[index].text == "]" and (bracket := tokens[index].partner) >= 0:
            inner = range(bracket, index)
            return [i for i in inner if tokens[i].kind is Kind.NAME and tokens[i].inside == bracket]
        while index >= start:
            token = tokens[index]
            if token.kind is Kind.NAME:
                return [index]
            if token.kind is Kind.CLOSE:
                index = token.partner
            elif token.kind is not Kind.FIELD and token.text != ".":
                break
            index -= 1
        return []


def _statements(tokens: list[Token]) -> Iterator[range]:
    start = 0
    for index, token in enumerate(tokens):
        follows_bare = index == start + 1 and tokens[start].text in ("else", "try", "otherwise", "end")
        if token.kind is Kind.STOP or token.kind is Kind.KEYWORD or follows_bare:
            if index > start:
                yield range(start, index)
            start = index + (token.kind is Kind.STOP)
    if start < len(tokens) - 1:
        yield range(start, len(tokens) - 1)
